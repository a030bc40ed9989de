#include "cli/prove/swap.h"

#include "cli/prove/contrast.h"

#include <glib.h>

/* A hold ends as soon as the other call has come, so much patience costs a true race nothing. */
enum { LEAST_PATIENCE_MS = 2000, MOST_TOGETHER = 64 };

static bool has_later_call(const struct suspect *suspect)
{
    return suspect->example.later.name.occurrence;
}

static uint32_t patience_ms(const struct trial_bench *bench, const struct suspect *suspect)
{
    double needed_ms =
        has_later_call(suspect) ? pair_patience_ms(&suspect->example) : 2000 * bench->first_run_s;
    return (uint32_t)MIN(LEAST_PATIENCE_MS + needed_ms + suspect->extra_patience_ms,
                         SCHEDULE_MOST_MS);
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

static struct schedule_step usual_order(struct schedule_step other)
{
    struct schedule_step step = other;
    step.meets = false;
    step.calls[0] = other.calls[other.call_count - 1];
    step.calls[1] = other.calls[0];
    if (other.kind == STEP_REACH) {
        step.kind = STEP_HASTEN;
        step.call_count = 1;
        step.bytes.after = 0;
    }
    return step;
}

static bool is_warning(const struct suspect *suspect)
{
    return suspect->finding->severity == SEVERITY_WARNING;
}

/* In another run a name may fall on a call with other objects, as when a pool deals out its jobs
 * anew. The analysis of that run tells. */
static bool is_in_conflict(const struct trial *trial, const struct suspect *suspect)
{
    struct call_name a = suspect->example.earlier.name, b = suspect->example.later.name;
    ARRAY_FOREACH (pair, &trial->pairs) {
        struct call_name x = pair->earlier.name, y = pair->later.name;
        if (pair->rule == suspect->finding->rule && ((is_same_call(a, x) && is_same_call(b, y)) ||
                                                     (is_same_call(a, y) && is_same_call(b, x))))
            return true;
    }
    return false;
}

static bool needs_conflict(const struct suspect *suspect)
{
    return is_warning(suspect) && suspect->kind != SUSPECT_HOST;
}

/* Leaves a doubt if it was not. */
static bool was_forced(const struct trial *trial, struct suspect *suspect)
{
    const struct schedule_step *step = trial->steps;
    struct step_report report = trial_report(trial, 0);
    bool is_kept = trial_kept(trial, 0);
    if (!is_kept && !report.has_expired)
        suspect_doubt(suspect, "a call was not reached again, so the program took another path");
    else if (!is_kept && report.news.reached & 1 && step->kind != STEP_TURN)
        suspect_doubt(suspect, "the driver did not run the other command while the %s was held",
                      suspect->noun);
    else if (!is_kept || (is_warning(suspect) && step->meets && !report.news.has_met))
        suspect_doubt(suspect, "the other call did not come while the %s was held", suspect->noun);
    else if (needs_conflict(suspect) && !is_in_conflict(trial, suspect))
        suspect_doubt(suspect, "the two calls were not in conflict in the next run");
    else
        return true;
    return false;
}

static bool run_step(struct trial_bench *bench, struct trial *trial,
                     const struct schedule_step *step, const struct suspect *suspect,
                     const char *order, bool wants_pairs)
{
    char *purpose = alloc_format("%s, %s", suspect->title, order);
    *trial = (struct trial){step, 1, purpose, .wants_pairs = wants_pairs};
    bool has_run = trial_run(bench, trial);
    free(purpose);
    return has_run;
}

/* A gate keeps the held command's thread going, which the other call may need. A pause keeps its
 * queue free, which the other command may need. */
static bool force_other_order(struct trial_bench *bench, struct suspect *suspect,
                              struct schedule_step *step, struct trial *trial)
{
    if (!run_step(bench, trial, step, suspect, "the other order", needs_conflict(suspect)))
        return false;
    if (was_forced(trial, suspect))
        return true;
    bool may_pause = step->kind == STEP_GATE && step->meets && trial_report(trial, 0).has_expired;
    /* For a warning, the delays will tell whether a pause is worth a run. */
    if (!may_pause || (is_warning(suspect) && !suspect->was_overtaken))
        return false;
    trial_free(trial);
    step->kind = STEP_PAUSE;
    return run_step(bench, trial, step, suspect, "the other order", needs_conflict(suspect)) &&
           was_forced(trial, suspect);
}

static void settle_same(struct suspect *suspect, const struct schedule_step *step, bool saw_bytes)
{
    if (is_warning(suspect) && !suspect->finding->doubts_only_order)
        suspect_settle(suspect, PROOF_UNDECIDED, step,
                       "both orders ran and nothing differed, so the two may not conflict");
    else
        suspect_settle(suspect, PROOF_SAME_RESULT, step,
                       "both orders ran, and %sthe output and the exit status were the same",
                       saw_bytes ? "the bytes, " : "");
}

/* A user event of the program's may keep a command back until the host has done the harm. */
static void settle_one_way(struct suspect *suspect, const struct schedule_step *step,
                           const struct trial *usual)
{
    bool is_with_host = !suspect->finding->sites.items[suspect->finding->edge_to].queue ||
                        suspect->kind == SUSPECT_HOST;
    if (is_with_host && !is_warning(suspect) && trial_report(usual, 0).has_expired)
        suspect_settle(
            suspect, PROOF_REPRODUCED, step,
            "the host comes before the %s in every run, as the program itself holds that back",
            suspect->noun);
    else
        suspect_doubt(suspect, "the other order ran, but the first run's could not be repeated");
}

static void compare(struct trial_bench *bench, struct suspect *suspect, const struct trial *other)
{
    const struct schedule_step *step = other->steps, usual_step = usual_order(*step);
    struct trial usual[2] = {0}, again = {0};
    bool has_run = run_step(bench, &usual[0], &usual_step, suspect, "the usual order", false);
    const struct trial *usuals[] = {usual, usual}, *others[] = {other, other};
    if (has_run && !trial_kept(usual, 0)) {
        settle_one_way(suspect, step, usual);
        has_run = false;
    }
    if (has_run && contrast_shows(contrast_trials(usuals, others))) {
        usuals[1] = &usual[1];
        others[1] = &again;
        has_run =
            run_step(bench, &usual[1], &usual_step, suspect, "the usual order again", false) &&
            run_step(bench, &again, step, suspect, "the other order again", false);
    }
    struct contrast contrast = has_run ? contrast_trials(usuals, others) : (struct contrast){0};
    if (contrast_shows(contrast)) {
        /* The first run may have been the unlucky one, and the schedule is to fail. */
        bool usual_fails = contrast.ending && !other->ending.status;
        char *difference = contrast_phrase(contrast, usual_fails ? usual->ending : other->ending);
        suspect_settle(suspect, PROOF_REPRODUCED, usual_fails ? &usual_step : step,
                       "with the %s %s, %s", suspect->noun, usual_fails ? "going first" : "held",
                       difference);
        free(difference);
    } else if (has_run) {
        settle_same(suspect, step, usual->bytes->bytes && other->bytes->bytes);
    }
    trial_free(&usual[0]);
    trial_free(&usual[1]);
    trial_free(&again);
}

void swap_alone(struct trial_bench *bench, struct suspect *suspect)
{
    struct schedule_step step = other_order(bench, suspect);
    struct trial trial;
    suspect->was_swapped = true;
    bool is_forced = force_other_order(bench, suspect, &step, &trial);
    /* The value is the result in conflict, and the rule has seen that it differs. */
    if (is_forced && suspect->kind == SUSPECT_CLOBBER && is_warning(suspect) &&
        !suspect->finding->doubts_only_order)
        suspect_settle(suspect, PROOF_UNDECIDED, &step,
                       "the launch can get the other thread's value, but that may be meant");
    else if (is_forced && suspect->kind == SUSPECT_CLOBBER)
        suspect_settle(suspect, PROOF_REPRODUCED, &step,
                       "with the launch held, it runs with the other thread's value");
    else if (is_forced)
        compare(bench, suspect, &trial);
    trial_free(&trial);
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
        bool fits = count < MOST_TOGETHER && suspect_is_open(suspect) && !is_warning(suspect) &&
                    suspect->kind == SUSPECT_COMMANDS;
        for (size_t i = 0; fits && i < count; i++)
            fits = lie_apart(suspect, chosen[i]);
        if (fits)
            chosen[count++] = suspect;
    }
    return count;
}

void swap_together(struct trial_bench *bench, suspect_list *suspects)
{
    struct suspect *chosen[MOST_TOGETHER];
    size_t count = choose_together(suspects, chosen);
    if (count < SWAP_LEAST_TOGETHER)
        return;
    struct schedule_step other_steps[MOST_TOGETHER], usual_steps[MOST_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        other_steps[i] = other_order(bench, chosen[i]);
        usual_steps[i] = usual_order(other_steps[i]);
    }
    struct trial other = {other_steps, count, .purpose = "several findings, the other order"};
    struct trial usual = {usual_steps, count, .purpose = "several findings, the usual order"};
    bool are_same = trial_run(bench, &other) && trial_run(bench, &usual) &&
                    !contrast_shows(contrast_trials((const struct trial *[]){&usual, &usual},
                                                    (const struct trial *[]){&other, &other}));
    for (size_t i = 0; are_same && i < count; i++)
        if (trial_kept(&other, i) && trial_kept(&usual, i))
            settle_same(chosen[i], &other_steps[i], usual.bytes[i].bytes && other.bytes[i].bytes);
    trial_free(&other);
    trial_free(&usual);
}
