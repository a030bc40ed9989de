#include "cli/prove/orders.h"

#include "cli/prove/contrast.h"

struct schedule_step orders_usual(struct schedule_step other)
{
    struct schedule_step step = other;
    step.meets = false;
    step.calls[0] = other.calls[other.call_count - 1];
    step.calls[1] = other.calls[0];
    if (other.kind == STEP_REACH || other.kind == STEP_FLUSH) {
        step.kind = STEP_HASTEN;
        step.call_count = 1;
        step.bytes.after = 0;
    }
    return step;
}

static enum attempt repeat(struct trial_bench *bench, struct suspect *suspect, struct trial *trial,
                           const struct schedule_step *step, const char *manner)
{
    *trial = (struct trial){step, 1, suspect->title, .manner = manner};
    if (!trial_run(bench, trial))
        return ATTEMPT_FAILED;
    /* How far a program gets without an unflushed command is the very result. */
    if (step->kind == STEP_FLUSH ? !trial_strayed(trial, 0) : trial_kept(trial, 0))
        return ATTEMPT_DONE;
    bool has_strayed = trial_strayed(trial, 0);
    suspect_doubt(suspect, "the other order ran, but %s",
                  has_strayed ? "in a further run " TRIAL_OTHER_PATH
                              : "a further run did not take the order that it was given");
    return has_strayed ? ATTEMPT_STRAYED : ATTEMPT_FAILED;
}

/* A user event of the program's may keep a command back until the host has done the harm. */
static bool has_one_order(const struct suspect *suspect, const struct trial *usual)
{
    const struct finding *finding = suspect->finding;
    bool is_with_host =
        suspect->kind == SUSPECT_HOST ||
        (suspect->kind == SUSPECT_COMMANDS && !finding->sites.items[finding->edge_to].queue);
    return is_with_host && !suspect_is_warning(suspect) && trial_report(usual, 0).has_expired;
}

/* A time in the output can be the same twice by chance, which must not make an error. */
static bool is_telling(const struct suspect *suspect, struct contrast contrast)
{
    contrast.output &= contrast.is_steady || !suspect_doubts_conflict(suspect);
    return contrast_shows(contrast);
}

static void settle_different(struct suspect *suspect, struct contrast contrast,
                             const struct trial *usual, const struct trial *other)
{
    /* The first run may have been the unlucky one, and the schedule is to fail. */
    bool usual_fails = contrast.ending && !other->ending.status;
    const struct trial *failing = usual_fails ? usual : other;
    if (usual_fails)
        suspect_turn_round(suspect);
    char *difference = contrast_phrase(contrast, failing->ending);
    suspect_settle(suspect, PROOF_REPRODUCED, failing->steps, "with the %s %s, %s", suspect->noun,
                   usual_fails ? "going first" : "held", difference);
    free(difference);
}

enum attempt orders_compare(struct trial_bench *bench, struct suspect *suspect,
                            const struct trial *other)
{
    const struct schedule_step *step = other->steps, usual_step = orders_usual(*step);
    struct trial usual[2] = {0}, again = {0};
    const struct trial *usuals[] = {usual, usual}, *others[] = {other, other};
    enum attempt attempt = repeat(bench, suspect, &usual[0], &usual_step, "the usual order");
    if (attempt == ATTEMPT_FAILED && !bench->obstacle && has_one_order(suspect, usual))
        suspect_settle(
            suspect, PROOF_REPRODUCED, step,
            "the host comes before the %s in every run, as the program itself holds that back",
            suspect->noun);
    if (attempt == ATTEMPT_DONE && contrast_shows(contrast_trials(usuals, others))) {
        usuals[1] = &usual[1];
        others[1] = &again;
        attempt = repeat(bench, suspect, &usual[1], &usual_step, "the usual order again");
        if (attempt == ATTEMPT_DONE)
            attempt = repeat(bench, suspect, &again, step, "the other order again");
    }
    if (attempt == ATTEMPT_DONE && is_telling(suspect, contrast_trials(usuals, others)))
        settle_different(suspect, contrast_trials(usuals, others), usual, other);
    trial_free(&usual[0]);
    trial_free(&usual[1]);
    trial_free(&again);
    return attempt;
}
