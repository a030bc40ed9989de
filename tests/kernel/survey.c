/* kernel_survey [--kernels] TRACE...
 * Works out the footprint of every launch in the traces, needed or not, and prints the share that
 * is exact and what a footprint costs. The linker hands it the replay's calls of kernel_check. */
#include "kernel/abstract/code.h"
#include "model/model.h"
#include "replay/analysis.h"

#include <inttypes.h>
#include <time.h>

struct launch_seen {
    UT_hash_handle hh;
    uint64_t key;
    bool is_exact[2]; /* reads, writes */
};

static struct {
    struct launch_seen *seen;
    ARRAY(double) milliseconds;
    uint64_t launches, exact[2], distinct, distinct_exact[2];
    bool lists_kernels;
} survey;

struct kernel_verdict __real_kernel_check(struct kernel_code *code,
                                          const struct kernel_launch *launch);
struct kernel_verdict __wrap_kernel_check(struct kernel_code *code,
                                          const struct kernel_launch *launch);

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Bounded bytes that a branch on data may skip do not count as exact. */
static void measure(struct kernel_code *code, const struct kernel_launch *launch, size_t argument,
                    struct launch_seen *seen)
{
    footprints_free(code->interpreter->footprints); /* so that no answer comes from the cache */
    code->interpreter->footprints = NULL;
    double start = now_ms();
    struct kernel_footprint footprint = kernel_footprint(code, launch, argument);
    ARRAY_PUSH(&survey.milliseconds, now_ms() - start);
    const char *doubts[2] = {NULL, NULL};
    for (size_t i = 0; i < footprint.count; i++)
        if (footprint.accesses[i].doubt)
            doubts[(footprint.accesses[i].use & IR_ANY_WRITE) != 0] = footprint.accesses[i].doubt;
    for (int writes = 0; writes < 2; writes++)
        seen->is_exact[writes] &= !doubts[writes];
    if (survey.lists_kernels)
        printf("%s\t%zu\t%.3f ms\t%zu regions\treads: %s\twrites: %s\n", code->name, argument,
               survey.milliseconds.items[survey.milliseconds.count - 1], footprint.count,
               doubts[0] ? doubts[0] : "exact", doubts[1] ? doubts[1] : "exact");
}

static const struct launch_seen *find_or_measure(struct kernel_code *code,
                                                 const struct kernel_launch *launch)
{
    const struct trace_geometry *geometry = &launch->geometry;
    uint64_t key = (uintptr_t)code;
    for (unsigned d = 0; d < geometry->dimensions && d < 3; d++)
        key = key_with(key_with(key_with(key, geometry->offset[d]), geometry->global[d]),
                       geometry->local[d]);
    for (size_t i = 0; i < launch->argument_count; i++)
        key = key_with_argument(key, &launch->arguments[i]);
    struct launch_seen *seen;
    TABLE_FIND(survey.seen, &key, seen);
    if (seen)
        return seen;
    seen = NEW(struct launch_seen);
    *seen = (struct launch_seen){.key = key, .is_exact = {true, true}};
    TABLE_ADD(survey.seen, key, seen);
    for (size_t i = 0; i < launch->argument_count && i < code->summary.parameter_count; i++)
        if (launch->arguments[i].form == KERNEL_ARG_MEMORY && code->summary.parameters[i].uses)
            measure(code, launch, i, seen);
    survey.distinct++;
    for (int writes = 0; writes < 2; writes++)
        survey.distinct_exact[writes] += seen->is_exact[writes];
    return seen;
}

struct kernel_verdict __wrap_kernel_check(struct kernel_code *code,
                                          const struct kernel_launch *launch)
{
    bool is_asked_again = CONTAINER_OF(launch, struct launch, values)->is_open;
    for (int writes = 0; writes < 2 && !is_asked_again; writes++)
        survey.exact[writes] += find_or_measure(code, launch)->is_exact[writes];
    return __real_kernel_check(code, launch);
}

static bool replay(const char *path)
{
    char *error;
    struct trace *trace = trace_open(path, &error);
    if (!trace) {
        fprintf(stderr, "%s\n", error);
        free(error);
        return false;
    }
    struct analysis_options options = {.findings.disabled[RULE_UNINITIALIZED_READ] = true};
    struct verdict verdict = analysis_run(trace, &options);
    survey.launches += verdict.totals.launches;
    verdict_free(&verdict);
    trace_close(trace);
    TABLE_CLEAR(survey.seen, free);
    return true;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_shares(const char *what, uint64_t count, const uint64_t exact[2])
{
    printf("%" PRIu64 " %s: writes exact in %.1f%%, reads in %.1f%%\n", count, what,
           100.0 * (double)exact[1] / (double)count, 100.0 * (double)exact[0] / (double)count);
}

int main(int argc, char **argv)
{
    survey.lists_kernels = argc > 1 && !strcmp(argv[1], "--kernels");
    for (int i = 1 + survey.lists_kernels; i < argc; i++)
        if (!replay(argv[i]))
            return 2;
    size_t count = survey.milliseconds.count;
    if (!count) {
        fputs("no launch was analysed; usage: kernel_survey [--kernels] TRACE...\n", stderr);
        return 2;
    }
    double *times = survey.milliseconds.items;
    qsort(times, count, sizeof *times, ascending);
    print_shares("launches", survey.launches, survey.exact);
    print_shares("distinct launches", survey.distinct, survey.distinct_exact);
    printf("%zu footprints: median %.3f ms, 90th percentile %.3f ms, longest %.1f ms\n", count,
           times[count / 2], times[count * 9 / 10], times[count - 1]);
    return 0;
}
