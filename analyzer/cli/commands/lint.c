#include "base/words.h"
#include "cli/commands/delivery.h"
#include "cli/commands/subcommand.h"
#include "rules/kernel_findings.h"

#include <string.h>

struct lint {
    const struct options *options;
    struct verdict verdict;
    size_t files, kernels;
};

/* Takes over `reason`. */
static void add_gap(struct lint *lint, char *reason, const char *remedy)
{
    verdict_add_gap(&lint->verdict, (struct gap){.reason = reason,
                                                 .remedy = remedy,
                                                 .rules = rule_set_of_scope(SCOPE_KERNEL_CODE)});
    free(reason);
}

static void check_kernel(struct lint *lint, struct kernel_code *code, const char *name)
{
    const struct kernel_summary *summary = kernel_summary(code);
    struct kernel_verdict verdict = kernel_check(code, NULL);
    lint->kernels++;
    if (summary->obstacle)
        add_gap(lint, alloc_format("kernel %s: %s", name, summary->obstacle), summary->remedy);
    if (verdict.question_count && !lint->options->disabled[RULE_BARRIER_DIVERGENCE])
        add_gap(lint, open_question_phrase(verdict.questions), "run the program under clrace run");
    for (size_t i = 0; i < verdict.count; i++) {
        if (lint->options->disabled[verdict.hazards[i].rule])
            continue;
        struct finding finding = {.count = 1};
        kernel_finding_describe(&finding, &verdict.hazards[i], name);
        ARRAY_PUSH(&lint->verdict.findings, finding);
    }
}

/* Lines after the first are the compiler's, and keep its layout. */
static void refuse_file(struct lint *lint, char *error)
{
    char *rest = error;
    const char *cause = strsep(&rest, "\n");
    complain("%s", cause);
    add_gap(lint, alloc_string(cause), NULL);
    while (rest && *rest) {
        char *line = words_inert(strsep(&rest, "\n"));
        fprintf(stderr, "%s\n", line);
        free(line);
    }
    free(error);
}

static void check_file(struct lint *lint, const char *path)
{
    const string_list *arguments = &lint->options->compiler_arguments;
    struct kernel_analyzer *analyzer = kernel_analyzer_new(&(struct kernel_options){0});
    char *error;
    struct kernel_program *program =
        kernel_program_from_file(analyzer, path, arguments->items, arguments->count, &error);
    if (!program) {
        refuse_file(lint, error);
    } else if (!kernel_program_kernel(program, 0)) {
        add_gap(lint, alloc_format("%s defines no kernel", path),
                "if a macro hides them, define it with -D");
    }
    const char *name;
    for (size_t i = 0; program && (name = kernel_program_kernel(program, i)); i++)
        check_kernel(lint, kernel_code_find(analyzer, program, name), name);
    lint->files += program != NULL;
    kernel_analyzer_free(analyzer);
}

static int lint_files(const struct options *options)
{
    struct delivery delivery;
    if (!delivery_open(&delivery, options, stdout))
        return STATUS_BAD_INPUT;
    struct lint lint = {.options = options};
    ARRAY_FOREACH (path, &options->operands)
        check_file(&lint, *path);
    char *kernels = words_count(lint.kernels, "kernel"), *files = words_count(lint.files, "file");
    char *subject = alloc_format("%s in %s", kernels, files);
    struct report report = {.subject = subject};
    report_add_verdict(&report, &lint.verdict, NULL);
    delivery_sift(&delivery, &report);
    bool is_complete = lint.files == options->operands.count;
    int status = lint.files ? delivery_send(&delivery, &report, is_complete) : STATUS_BAD_INPUT;
    delivery_close(&delivery);
    report_free(&report);
    free(subject);
    free(files);
    free(kernels);
    return is_complete ? status : STATUS_BAD_INPUT;
}

const struct subcommand lint_command = {
    .name = "lint",
    .operands = "FILE.cl...",
    .summary = "check kernel sources without running them",
    .description =
        "Applies the checks that need no launch to each kernel in the files: spin-wait, "
        "and barrier-divergence where it does not depend on the arguments. All its "
        "findings are warnings, so use --fail-on warning to get exit status 66 for them. "
        "The status is 2 for bad usage or a file that does not compile.",
    .options = OPTIONS_OF_REPORTS | OPTION_DEFINE | OPTION_INCLUDE,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = lint_files,
};
