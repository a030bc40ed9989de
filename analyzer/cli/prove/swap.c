#include "cli/prove/swap.h"

#include "cli/prove/contrast.h"
#include "cli/prove/orders.h"

#include <glib.h>

/* A hold ends as soon as the other call has come, so much patience costs a true race nothing. */
enum { LEAST_PATIENCE_MS = 2000, LEAST_TOGETHER = 3, MOST_TOGETHER = 64 };

static const char no_conflict[] = "the two calls were not in conflict in the next run";

static bool has_later_call(const struct suspect *suspect)
{
    return suspect->example.later.name.occurrence;
}

static uint32_t patience_ms(const struct trial_bench *bench, const struct suspect *suspect)
{
    double needed_ms =
        has_later_call(suspect) ? pair_patience_ms(&suspect->example) : 2000 * bench->first_run_s;
    return (uint32_t)MIN(LEAST_PATIENCE_MS + needed_ms, SCHEDULE_MOST_MS);
}

static struct schedule_step other_order(const struct trial_bench *bench,
                                        const struct suspect *suspect)
{
    struct call_name earlier = suspect->example.earlier.name, later = suspect->example.later.name;
    struct schedule_step step = {.kind = suspect->kind == SUSPECT_CALLS ? STEP_TURN : STEP_GATE,
                                 .call_count = 2,
                                 .calls = {later, earlier},
                                 .patience_ms = patience_ms(bench, suspect),
                                 .meets = earlier.thread != later.thread,
                                 .bytes = suspect->bytes};
    if (suspect->kind == SUSPECT_CLOBBER)
        return (struct schedule_step){STEP_TURN,
                                      3,
                                      {earlier, suspect->intruder.name, later},
                                      .patience_ms = step.patience_ms};
    if (suspect->kind != SUSPECT_HOST)
        return step;
    step.kind = STEP_REACH;
    step.meets = false;
    step.call_count = has_later_call(suspect) ? 2 : 1;
    step.bytes.after = step.call_count - 1;
    step.calls[step.bytes.after] = earlier;
    return step;
}

/* In a loop the analysis may show a repeat of the call in its place. That will do for an error, but
 * proves no warning. */
static bool stands_for(const struct suspect *suspect, struct call_name name, struct call_name seen)
{
    if (!suspect_is_warning(suspect))
        seen.occurrence = MIN(seen.occurrence, name.occurrence);
    return is_same_call(name, seen);
}

/* In another run a name may fall on a call with other objects, as when a pool deals out its jobs
 * anew. The analysis of that run tells. */
static bool is_in_conflict(const struct trial *trial, const struct suspect *suspect)
{
    const struct schedule_step *step = trial->steps;
    const struct call_name names[] = {step->calls[0], step->calls[step->call_count - 1]};
    ARRAY_FOREACH (pair, &trial->pairs)
        for (size_t i = 0; i < COUNT_OF(names) && pair->rule == suspect->finding->rule; i++)
            if (is_same_call(names[i], pair->later.name) &&
                stands_for(suspect, names[!i], pair->earlier.name))
                return true;
    return false;
}

/* A kernel's arguments are the bytes in conflict between two calls on it. */
static bool causes_clobber(const struct trial *trial)
{
    const struct call_name *calls = trial->steps->calls;
    ARRAY_FOREACH (pair, &trial->pairs)
        if (pair->rule == RULE_KERNEL_ARG_CLOBBER && (is_same_call(calls[0], pair->earlier.name) ||
                                                      is_same_call(calls[1], pair->later.name)))
            return true;
    return false;
}

static bool needs_conflict(const struct suspect *suspect)
{
    return suspect_is_warning(suspect) && suspect->kind != SUSPECT_HOST;
}

/* Whether other threads may make these calls in another run. */
static bool has_worker(const struct suspect *suspect)
{
    return is_worker(suspect->example.earlier.name.thread) ||
           is_worker(suspect->example.later.name.thread) ||
           is_worker(suspect->intruder.name.thread);
}

/* Names the threads by letters. */
static struct schedule_step loosened(struct schedule_step step)
{
    struct call_name *names[] = {step.calls, step.calls + 1, step.calls + 2, &step.bytes.buffer};
    uint32_t first = step.calls[0].thread, second = step.calls[step.call_count > 1].thread;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i]->thread != NAMING_CALLBACKS)
            names[i]->thread = names[i]->thread == first    ? SCHEDULE_THREAD_A
                               : names[i]->thread == second ? SCHEDULE_THREAD_B
                                                            : names[i]->thread;
    return step;
}

/* Leaves a doubt unless it was. */
static enum attempt was_forced(const struct trial *trial, struct suspect *suspect)
{
    const struct schedule_step *step = trial->steps;
    struct step_report report = trial_report(trial, 0);
    bool is_kept = trial_kept(trial, 0);
    if (trial_strayed(trial, 0)) {
        suspect_doubt(suspect, "%s", TRIAL_OTHER_PATH);
        return ATTEMPT_STRAYED;
    }
    if (!is_kept && report.news.reached & 1 && step->kind != STEP_TURN) {
        suspect_doubt(suspect, "the driver did not run the other command while the %s was held",
                      suspect->noun);
        return ATTEMPT_FAILED;
    }
    if (!is_kept || (suspect_is_warning(suspect) && step->meets && !report.news.has_met)) {
        suspect_doubt(suspect, "the other call did not come while the %s was held", suspect->noun);
        return ATTEMPT_FAILED;
    }
    if (needs_conflict(suspect) && !is_in_conflict(trial, suspect)) {
        suspect_doubt(suspect, "%s", no_conflict);
        return ATTEMPT_STRAYED;
    }
    return ATTEMPT_DONE;
}

/* Where an error's calls are a worker's, their names may fall on another job. */
static bool may_miss_conflict(const struct suspect *suspect)
{
    return has_worker(suspect) &&
           (suspect->kind == SUSPECT_CALLS || suspect->finding->rule == RULE_MEMORY_RACE);
}

static enum attempt force_step(struct trial_bench *bench, struct suspect *suspect,
                               const struct schedule_step *step, struct trial *trial)
{
    *trial = (struct trial){step, 1, suspect->title, "the other order",
                            .wants_pairs = needs_conflict(suspect) || may_miss_conflict(suspect)};
    return trial_run(bench, trial) ? was_forced(trial, suspect) : ATTEMPT_FAILED;
}

/* A gate keeps the held command's thread going, which the other call may need. A pause keeps its
 * queue free, which the other command may need. */
static enum attempt force_other_order(struct trial_bench *bench, struct suspect *suspect,
                                      struct schedule_step *step, struct trial *trial)
{
    enum attempt attempt = force_step(bench, suspect, step, trial);
    /* For a warning, the delays will tell whether a pause is worth a run. */
    if (attempt != ATTEMPT_FAILED || step->kind != STEP_GATE || !step->meets ||
        (suspect_is_warning(suspect) && !suspect->was_overtaken))
        return attempt;
    trial_free(trial);
    step->kind = STEP_PAUSE;
    return force_step(bench, suspect, step, trial);
}

static void settle_same(struct suspect *suspect, const struct schedule_step *step, bool saw_bytes)
{
    if (suspect_doubts_conflict(suspect))
        suspect_settle(suspect, PROOF_UNDECIDED, step,
                       "both orders ran and nothing differed, so the two may not conflict");
    else
        suspect_settle(suspect, PROOF_SAME_RESULT, step,
                       "both orders ran, and %sthe output and the exit status were the same",
                       saw_bytes ? "the bytes, " : "");
}

/* The value is the result in conflict, and the rule has seen that it differs. */
static void settle_clobber(struct suspect *suspect, const struct schedule_step *step)
{
    if (suspect_doubts_conflict(suspect))
        suspect_settle(suspect, PROOF_UNDECIDED, step,
                       "the launch can get the other thread's value, but that may be meant");
    else
        suspect_settle(suspect, PROOF_REPRODUCED, step,
                       "with the launch held, it runs with the other thread's value");
}

static enum attempt weigh_orders(struct trial_bench *bench, struct suspect *suspect,
                                 const struct trial *other)
{
    enum attempt attempt = orders_compare(bench, suspect, other);
    if (attempt != ATTEMPT_DONE || !suspect_is_open(suspect))
        return attempt;
    if (suspect->kind == SUSPECT_CALLS && causes_clobber(other)) {
        suspect_settle(suspect, PROOF_REPRODUCED, other->steps,
                       "with the %s held, a launch runs with the other thread's value",
                       suspect->noun);
        return ATTEMPT_DONE;
    }
    if (may_miss_conflict(suspect) && !is_in_conflict(other, suspect)) {
        suspect_doubt(suspect, "%s", no_conflict);
        return ATTEMPT_STRAYED;
    }
    settle_same(suspect, other->steps, other->bytes->bytes);
    return ATTEMPT_DONE;
}

static enum attempt try_step(struct trial_bench *bench, struct suspect *suspect,
                             struct schedule_step step)
{
    struct trial trial;
    enum attempt attempt = force_other_order(bench, suspect, &step, &trial);
    if (attempt == ATTEMPT_DONE && suspect->kind == SUSPECT_CLOBBER)
        settle_clobber(suspect, &step);
    else if (attempt == ATTEMPT_DONE)
        attempt = weigh_orders(bench, suspect, &trial);
    trial_free(&trial);
    return attempt;
}

/* Where the device shares the host's memory a map does nothing, and an early look at the mapping
 * goes wrong only if the command before it is late. */
static bool has_feeder(const struct suspect *suspect)
{
    return suspect->kind == SUSPECT_HOST && suspect->example.earlier.feeder.occurrence;
}

static void try_feeder(struct trial_bench *bench, struct suspect *suspect,
                       struct schedule_step step)
{
    const char *noun = suspect->noun;
    suspect->noun = "command before the map";
    step.calls[step.call_count - 1] = suspect->example.earlier.feeder;
    step.bytes.size = 0;
    struct trial trial;
    if (force_step(bench, suspect, &step, &trial) == ATTEMPT_DONE)
        orders_compare(bench, suspect, &trial);
    trial_free(&trial);
    suspect->noun = noun;
}

size_t swap_most_runs(const struct suspect *suspect)
{
    const struct pair *pair = &suspect->example;
    size_t runs = suspect->kind == SUSPECT_CLOBBER ? 1 : 1 + ORDERS_MOST_RUNS;
    runs +=
        suspect->kind == SUSPECT_COMMANDS && pair->earlier.name.thread != pair->later.name.thread;
    return runs * (size_t)(1 + has_worker(suspect) + has_feeder(suspect));
}

void swap_alone(struct trial_bench *bench, struct suspect *suspect)
{
    struct schedule_step step = other_order(bench, suspect);
    suspect->was_swapped = true;
    if (has_feeder(suspect))
        try_feeder(bench, suspect, step);
    if (suspect_is_open(suspect) && try_step(bench, suspect, step) == ATTEMPT_STRAYED &&
        has_worker(suspect))
        try_step(bench, suspect, loosened(step));
}

static bool lie_apart(const struct suspect *a, const struct suspect *b)
{
    return a->example.process == b->example.process &&
           (a->example.later.entry_ns < b->example.earlier.entry_ns ||
            b->example.later.entry_ns < a->example.earlier.entry_ns);
}

static size_t choose_together(suspect_list *suspects, struct suspect *chosen[MOST_TOGETHER])
{
    size_t count = 0;
    ARRAY_FOREACH (suspect, suspects) {
        bool fits = count < MOST_TOGETHER && suspect_is_open(suspect) &&
                    !suspect_is_warning(suspect) && suspect->kind == SUSPECT_COMMANDS &&
                    !may_miss_conflict(suspect);
        for (size_t i = 0; fits && i < count; i++)
            fits = lie_apart(suspect, chosen[i]);
        if (fits)
            chosen[count++] = suspect;
    }
    return count;
}

size_t swap_together_runs(suspect_list *suspects)
{
    struct suspect *chosen[MOST_TOGETHER];
    return choose_together(suspects, chosen) < LEAST_TOGETHER ? 0 : 2;
}

void swap_together(struct trial_bench *bench, suspect_list *suspects)
{
    struct suspect *chosen[MOST_TOGETHER];
    size_t count = choose_together(suspects, chosen);
    if (count < LEAST_TOGETHER)
        return;
    struct schedule_step other_steps[MOST_TOGETHER], usual_steps[MOST_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        other_steps[i] = other_order(bench, chosen[i]);
        usual_steps[i] = orders_usual(other_steps[i]);
    }
    struct trial other = {other_steps, count, "several findings", .manner = "the other order"};
    struct trial usual = {usual_steps, count, "several findings", .manner = "the usual order"};
    bool are_same = trial_run(bench, &other) && trial_run(bench, &usual) &&
                    !contrast_shows(contrast_trials((const struct trial *[]){&usual, &usual},
                                                    (const struct trial *[]){&other, &other}));
    for (size_t i = 0; are_same && i < count; i++)
        if (trial_kept(&other, i) && trial_kept(&usual, i))
            settle_same(chosen[i], &other_steps[i], usual.bytes[i].bytes && other.bytes[i].bytes);
    trial_free(&other);
    trial_free(&usual);
}
