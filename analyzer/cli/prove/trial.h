/* One further run of the program, under a schedule. */
#ifndef CLRACE_CLI_PROVE_TRIAL_H
#define CLRACE_CLI_PROVE_TRIAL_H

#include "cli/process/input.h"
#include "cli/process/recording.h"
#include "cli/prove/pairs.h"
#include "replay/analysis.h"

#define TRIAL_OTHER_PATH "a call was not reached again, so the program took another path"

/* What all trials share. */
struct trial_bench {
    struct recording_plan plan; /* of the first run */
    struct input *input;
    struct analysis_options analysis;
    double first_run_s;
    struct ending first_ending;
    bool first_run_was_cut; /* by the timeout, a signal or _exit */
    size_t runs, expected_runs, most_runs;
    int64_t deadline_us;
    const char *obstacle; /* once it is set, no further trial runs */
};

/* The latest that one process said of one step. */
struct step_report {
    uint32_t pid;
    struct schedule_news news;
    uint32_t ever_reached;          /* also after a hold gave up */
    bool has_expired, was_released; /* a hold ended by itself; one ended by its condition */
};

struct trial_bytes {
    unsigned char *bytes;
    size_t size;
};

struct trial {
    /* Given. */
    const struct schedule_step *steps;
    size_t step_count;
    const char *subject, *manner; /* for the line of progress */
    double timeout;               /* seconds; 0 for one that suits the first run and the steps */
    bool wants_pairs;

    struct ending ending;
    ARRAY(struct step_report) reports, intervals; /* the second has all news with times */
    struct trial_bytes *bytes;                    /* by step */
    ARRAY(uint64_t) lines;                        /* digests of its output's, in ascending order */
    pair_list pairs;                              /* with a pid for `process` */
};

/* False if the bench has an obstacle, before or after. The trial needs freeing either way. */
bool trial_run(struct trial_bench *bench, struct trial *trial);
/* The report of a process in which the step got furthest; all zero if none reached it. */
struct step_report trial_report(const struct trial *trial, size_t step);
/* Whether every call of the step came, and no hold gave up. */
bool trial_kept(const struct trial *trial, size_t step);
/* Whether a call of the step never came at all. */
bool trial_strayed(const struct trial *trial, size_t step);
int trial_compare_lines(const void *left, const void *right);
void trial_free(struct trial *trial);

double trial_seconds_left(const struct trial_bench *bench);
/* The value of CLRACE_FORCE, for the caller to free. */
char *trial_schedule(const struct schedule_step *steps, size_t count);
/* The longest that a step can hold the program. */
double trial_step_seconds(const struct schedule_step *step);

#endif
