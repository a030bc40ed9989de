#include "report/core/proofs.h"

#include "base/words.h"
#include "report/core/summary.h"

#include <glib.h>

char *proofs_line(const struct finding *finding)
{
    const struct finding_proof *proof = &finding->proof;
    return proof->outcome == PROOF_NOT_SOUGHT
               ? NULL
               : alloc_format("%s: %s", proof_outcome_name(proof->outcome), proof->detail);
}

char *proofs_withdrawal(const struct finding *finding)
{
    GString *text = g_string_new(rule_name(finding->rule));
    for (size_t i = 0; i < finding->sites.count; i++) {
        char *place = summary_place(finding, i);
        g_string_append_printf(text, "%s%s", i ? ", " : ": ", place);
        free(place);
    }
    g_string_append_printf(text, ": %s", finding->proof.detail);
    return g_string_free(text, FALSE);
}

char *proofs_hint(const struct report *report)
{
    size_t count = 0;
    ARRAY_FOREACH (finding, &report->findings)
        count += finding->severity == SEVERITY_WARNING &&
                 finding->proof.outcome == PROOF_NOT_SOUGHT &&
                 (finding->doubts_only_order || finding->rule == RULE_MISSING_FLUSH ||
                  finding->fix.kind == FIX_SET_BEFORE_WAIT || finding->fix.kind == FIX_GATE_APART);
    return count ? alloc_format(
                       "'clrace prove' can settle %zu warning%s by running the program again",
                       count, words_plural("warning", count))
                 : NULL;
}
