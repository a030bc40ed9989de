#include "cli/prove/prover.h"

#include "base/words.h"
#include "cli/process/complain.h"
#include "cli/prove/delay.h"
#include "cli/prove/orders.h"
#include "cli/prove/stall.h"
#include "cli/prove/swap.h"
#include "report/core/summary.h"

#include <glib.h>

static bool is_chosen(const struct finding *finding, size_t index, const char *choice)
{
    guint64 number;
    if (g_ascii_string_to_unsigned(choice, 10, 1, SIZE_MAX, &number, NULL))
        return number == index + 1;
    bool is_named = strcasecmp(choice, rule_name(finding->rule)) == 0;
    for (size_t i = 0; i < finding->sites.count && !is_named; i++) {
        char *place = summary_place(finding, i);
        is_named = strcmp(words_file_name(choice), place) == 0;
        free(place);
    }
    return is_named;
}

static void sort_out(struct suspect *suspect)
{
    const struct pair *pair = &suspect->example;
    bool is_named = pair->earlier.name.occurrence &&
                    (pair->later.name.occurrence || suspect->kind == SUSPECT_HOST) &&
                    (suspect->intruder.name.occurrence || suspect->kind != SUSPECT_CLOBBER);
    if (suspect->kind == SUSPECT_NONE)
        suspect_settle(suspect, PROOF_UNDECIDED, NULL,
                       "it does not depend on an order that clrace can change");
    else if (!is_named)
        suspect_settle(suspect, PROOF_UNDECIDED, NULL, "its calls are not in the trace");
}

static size_t most_runs_of(const struct suspect *suspect)
{
    if (!suspect_is_open(suspect))
        return 0;
    if (suspect->kind == SUSPECT_HANG || suspect->kind == SUSPECT_QUEUED)
        return 1;
    if (suspect->kind == SUSPECT_FLUSH)
        return 1 + ORDERS_MOST_RUNS;
    /* After the delays, a warning may be swapped again with another pair. */
    return swap_most_runs(suspect) + (suspect->pairs.count ? SWAP_MOST_RUNS : 0);
}

static void expect_runs(struct trial_bench *bench, size_t more)
{
    bench->expected_runs = MIN(bench->runs + more, bench->most_runs);
}

static void announce(struct trial_bench *bench, suspect_list *suspects)
{
    size_t open = 0, runs = swap_together_runs(suspects) + delay_most_runs(suspects);
    size_t usual = delay_usual_runs(suspects);
    ARRAY_FOREACH (suspect, suspects) {
        open += suspect_is_open(suspect);
        runs += most_runs_of(suspect);
        usual +=
            MIN(most_runs_of(suspect), suspect->pairs.count ? 1 : 1 + (size_t)ORDERS_MOST_RUNS);
    }
    expect_runs(bench, runs);
    char *guess =
        usual < bench->expected_runs ? alloc_format(", and likely about %zu", usual) : NULL;
    if (open && !child_was_interrupted())
        complain(
            "proving %zu finding%s takes at most %zu more run%s%s; Ctrl-C gives the report so far",
            open, words_plural("finding", open), bench->expected_runs,
            words_plural("run", bench->expected_runs), guess ? guess : "");
    free(guess);
}

static void try_alone(struct trial_bench *bench, struct suspect *suspect)
{
    if (suspect->kind == SUSPECT_FLUSH)
        stall_unflushed(bench, suspect);
    else if (suspect->kind == SUSPECT_QUEUED)
        stall_in_order(bench, suspect);
    else if (suspect->kind == SUSPECT_HANG)
        stall_outwait(bench, suspect);
    else
        swap_alone(bench, suspect);
}

static bool awaits_swap(const struct suspect *suspect)
{
    return suspect_is_open(suspect) && suspect->pairs.count && !suspect->was_swapped;
}

/* A swap is quick for a true race and slow for a false one, and the delays are the reverse. So once
 * one warning has resisted a swap, the rest wait for the delays. */
static void experiment(struct trial_bench *bench, suspect_list *suspects)
{
    swap_together(bench, suspects);
    bool has_resisted = false;
    ARRAY_FOREACH (suspect, suspects) {
        if (!suspect_is_open(suspect) || (has_resisted && suspect->pairs.count))
            continue;
        try_alone(bench, suspect);
        has_resisted |= suspect->pairs.count && suspect_is_open(suspect);
    }
    delay_try(bench, suspects);
    size_t runs = 0;
    ARRAY_FOREACH (suspect, suspects)
        runs += awaits_swap(suspect) ? swap_most_runs(suspect) : 0;
    expect_runs(bench, runs);
    ARRAY_FOREACH (suspect, suspects)
        if (awaits_swap(suspect))
            swap_alone(bench, suspect);
}

/* Keeps the errors in front. */
static void rearrange(struct report *report)
{
    struct finding *old = alloc_copy(report->findings.items, report->findings.count * sizeof *old);
    size_t count = report->findings.count;
    report->findings.count = 0;
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_WARNING; severity--) {
        for (const struct finding *finding = old; finding < old + count; finding++) {
            if ((int)finding->severity == severity && finding->proof.outcome == PROOF_ORDERED)
                ARRAY_PUSH(&report->withdrawn, *finding);
            else if ((int)finding->severity == severity)
                ARRAY_PUSH(&report->findings, *finding);
        }
    }
    free(old);
}

bool prover_run(struct trial_bench *bench, struct report *report, const char *choice)
{
    suspect_list suspects = {0};
    for (size_t i = 0; i < report->findings.count; i++) {
        struct finding *finding = &report->findings.items[i];
        if (!choice || is_chosen(finding, i, choice))
            ARRAY_PUSH(&suspects, suspect_of(finding));
        else
            finding->proof = (struct finding_proof){PROOF_UNDECIDED, "--finding left it out", NULL};
    }
    bool is_missing = choice && report->findings.count && !suspects.count;
    if (is_missing)
        complain("--finding: no finding has the number, rule or place '%s'", choice);
    suspects_name(&suspects, report);
    ARRAY_FOREACH (suspect, &suspects)
        sort_out(suspect);
    announce(bench, &suspects);
    experiment(bench, &suspects);
    ARRAY_FOREACH (suspect, &suspects) {
        if (suspect_is_open(suspect))
            suspect_settle(suspect, PROOF_UNDECIDED, NULL, "%s",
                           suspect->doubt ? suspect->doubt : bench->obstacle);
        suspect_free(suspect);
    }
    ARRAY_FREE(&suspects);
    rearrange(report);
    return !is_missing;
}
