#include "cli/prove/stall.h"

#include "cli/prove/orders.h"

#include <glib.h>

enum { LEAST_STALL_MS = 1000, POLLING_MS = 4000, TIMEOUT_FACTOR = 4, LEAST_EXTRA_S = 5 };
/* In a regression test, a program that polls may take this long to give up and fail. */
enum { TESTED_POLLING_MS = 15000 };

/* The program has not waited for good, but may have gone wrong without the command. */
static void weigh_going_on(struct trial_bench *bench, struct suspect *suspect,
                           const struct trial *trial)
{
    if (orders_compare(bench, suspect, trial) == ATTEMPT_DONE && suspect_is_open(suspect))
        suspect_doubt(suspect, "with the command held, the program %s, and gives the same result",
                      trial_report(trial, 0).was_released ? "goes on to flush the queue"
                                                          : "goes on without it");
}

void stall_unflushed(struct trial_bench *bench, struct suspect *suspect)
{
    const struct pair *pair = &suspect->example;
    bool blocks = strcmp(suspect->finding->sites.items[0].role, "wait") == 0;
    /* One that polls or expects a callback may have other work to do, or give up. */
    uint32_t patience_ms = LEAST_STALL_MS + pair_patience_ms(pair) +
                           (blocks ? 0 : POLLING_MS + (uint32_t)(2000 * bench->first_run_s));
    struct schedule_step step = {STEP_FLUSH,
                                 is_same_call(pair->earlier.name, pair->later.name) ? 1 : 2,
                                 {pair->later.name, pair->earlier.name},
                                 .patience_ms = MIN(patience_ms, SCHEDULE_MOST_MS)};
    /* How many polls are on file depends on the answers. */
    if (!blocks && step.call_count == 2)
        step.calls[0].occurrence = 1;
    struct trial trial = {&step, 1, suspect->title, .manner = "as on a driver that batches"};
    if (trial_run(bench, &trial)) {
        struct step_report report = trial_report(&trial, 0);
        bool has_gone_on =
            blocks ? report.news.done & 1 : report.news.is_exiting || !report.has_expired;
        if (report.news.reached != (1U << step.call_count) - 1) {
            suspect_doubt(suspect, TRIAL_OTHER_PATH);
        } else if (report.was_released || has_gone_on) {
            weigh_going_on(bench, suspect, &trial);
        } else {
            step.patience_ms = MAX(step.patience_ms, blocks ? 0 : TESTED_POLLING_MS);
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "with the command held until a flush, the program stands still");
        }
    }
    trial_free(&trial);
}

void stall_in_order(struct trial_bench *bench, struct suspect *suspect)
{
    const struct pair *pair = &suspect->example;
    struct schedule_step step = {STEP_GATE,
                                 2,
                                 {pair->earlier.name, pair->later.name},
                                 .patience_ms = LEAST_STALL_MS + pair_patience_ms(pair)};
    struct trial trial = {&step, 1, suspect->title,
                          .manner = "as on a driver that keeps the order"};
    if (trial_run(bench, &trial)) {
        struct step_report report = trial_report(&trial, 0);
        if (trial_strayed(&trial, 0))
            suspect_doubt(suspect, TRIAL_OTHER_PATH);
        else if (!report.has_expired || report.news.is_exiting)
            suspect_doubt(suspect, "the program went on this time");
        else
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "with the commands kept in order, the program stands still");
    }
    trial_free(&trial);
}

void stall_outwait(struct trial_bench *bench, struct suspect *suspect)
{
    struct call_name name = suspect->example.earlier.name;
    if (!bench->first_run_was_cut && name.thread != 0) {
        suspect_doubt(suspect, "the program exits during the wait, which may be an idle thread's");
        return;
    }
    double timeout = bench->first_run_s;
    struct schedule_step step = {STEP_WATCH, 1, {name}, .patience_ms = 1};
    struct trial trial = {&step, 1, suspect->title, "with more time",
                          .timeout = TIMEOUT_FACTOR * timeout + LEAST_EXTRA_S};
    if (trial_run(bench, &trial)) {
        const struct step_report *wait = trial.intervals.items;
        double waited_s = wait ? (double)(wait->news.end_ns - wait->news.begin_ns) / 1e9 : 0;
        double given_s = timeout - (double)suspect->example.earlier.entry_ns / 1e9;
        if (!trial_kept(&trial, 0))
            suspect_doubt(suspect, TRIAL_OTHER_PATH);
        else if (!wait && trial.ending.kind == ENDING_TIMED_OUT)
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "the wait is still blocked after %.0f s", trial.timeout);
        else if (!wait)
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "the wait is blocked again until the program is ended");
        /* Had it ended sooner, the first run would have hung for another cause than haste. */
        else if (bench->first_ending.kind == ENDING_TIMED_OUT && waited_s > given_s / 2 &&
                 suspect->finding->severity == SEVERITY_WARNING)
            suspect_settle(suspect, PROOF_ORDERED, NULL,
                           "the wait ends after %.1f s, so the timeout was too short", waited_s);
        else
            suspect_doubt(suspect, "the wait did not hang in the next run");
    }
    trial_free(&trial);
}
