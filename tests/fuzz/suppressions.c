/* Any bytes are refused with a cause, or give lines that are read alike when written again. */
#include "report/suppress/hiding.h"
#include "target.h"

static void read_again(const struct suppression *line)
{
    char *text = suppression_format(line);
    struct suppressions again = {0};
    /* Spelling out control characters may have made it too long. */
    char *error = suppressions_parse(&again, "again", text, strlen(text));
    if (error ? strlen(text) <= SUPPRESSIONS_MAX_LINE
              : again.lines.count != 1 || again.lines.items->kind != line->kind ||
                    again.lines.items->rule != line->rule ||
                    memcmp(&again.lines.items->signature, &line->signature,
                           sizeof line->signature) != 0)
        abort();
    suppressions_free(&again);
    free(error);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct suppressions list = {0};
    free(suppressions_parse(&list, "input", (const char *)data, size));
    ARRAY_FOREACH (line, &list.lines)
        read_again(line);
    struct report report = {0};
    struct finding finding = {.rule = RULE_DEADLOCK, .message = "a wait never ends"};
    finding_add_site(&finding, (struct finding_site){.role = "wait", .call = "clFinish"});
    finding_set_source(&finding, "folder/kernel.cl", 12, NULL);
    ARRAY_PUSH(&report.findings, finding);
    report_add_gap(&report, (struct gap){.reason = "the program came as a binary"});
    suppressions_apply(&list, &report);
    if (report.findings.count + report.totals.suppressed != 1)
        abort();
    report_free(&report);
    suppressions_free(&list);
    return 0;
}
