#include "cli/prove/stall.h"

#include <glib.h>

enum { LEAST_STALL_MS = 1000, POLLING_MS = 4000, TIMEOUT_FACTOR = 4, LEAST_EXTRA_S = 5 };

static const char other_path[] = "a call was not reached again, so the program took another path";

void stall_unflushed(struct trial_bench *bench, struct suspect *suspect)
{
    const struct pair *pair = &suspect->example;
    bool is_poll = strcmp(suspect->finding->sites.items[0].role, "poll") == 0;
    /* A program that polls may have other work to do, or give up polling, before it flushes. */
    uint32_t patience_ms = LEAST_STALL_MS + pair_patience_ms(pair) +
                           (is_poll ? POLLING_MS + (uint32_t)(2000 * bench->first_run_s) : 0);
    struct schedule_step step = {STEP_FLUSH,
                                 2,
                                 {pair->later.name, pair->earlier.name},
                                 .patience_ms = MIN(patience_ms, SCHEDULE_MOST_MS)};
    /* How many polls are on file depends on the answers. */
    if (is_poll)
        step.calls[0].occurrence = 1;
    struct trial trial = {&step, 1, .purpose = suspect->title};
    if (trial_run(bench, &trial)) {
        struct step_report report = trial_report(&trial, 0);
        bool has_returned = report.news.done & 1;
        if (report.news.reached != 3)
            suspect_doubt(suspect, "%s", other_path);
        else if (report.was_released)
            suspect_doubt(suspect, "the program went on to flush the queue this time");
        else if (is_poll ? report.news.is_exiting || !report.has_expired : has_returned)
            suspect_doubt(suspect, "the program went on without the command");
        else
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "with the command held until a flush, the program stands still");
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
    struct trial trial = {&step, 1, suspect->title,
                          .timeout = TIMEOUT_FACTOR * timeout + LEAST_EXTRA_S};
    if (trial_run(bench, &trial)) {
        const struct step_report *wait = trial.intervals.items;
        double waited_s = wait ? (double)(wait->news.end_ns - wait->news.begin_ns) / 1e9 : 0;
        double given_s = timeout - (double)suspect->example.earlier.entry_ns / 1e9;
        if (!trial_kept(&trial, 0))
            suspect_doubt(suspect, "%s", other_path);
        else if (!wait && trial.ending.kind == ENDING_TIMED_OUT)
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "the wait is still blocked after %.0f s", trial.timeout);
        else if (!wait)
            suspect_settle(suspect, PROOF_REPRODUCED, &step,
                           "the wait is blocked again until the program is ended");
        /* Had it ended sooner, the first run would have hung for another cause than haste. */
        else if (bench->first_run_timed_out && waited_s > given_s / 2 &&
                 suspect->finding->severity == SEVERITY_WARNING)
            suspect_settle(suspect, PROOF_ORDERED, NULL,
                           "the wait ends after %.1f s, so the timeout was too short", waited_s);
        else
            suspect_doubt(suspect, "the wait did not hang in the next run");
    }
    trial_free(&trial);
}
