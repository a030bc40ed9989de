#include "cli/commands/batch.h"

#include "cli/commands/progress.h"
#include "cli/commands/subcommand.h"
#include "replay/analysis.h"
#include "replay/programs.h"
#include "replay/stops.h"
#include "report/core/symbols.h"
#include "report/suppress/patterns.h"
#include "symbols/homes.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

struct batch_job {
    struct batch *batch;
    const char *path;
    struct symbols *symbols;
    struct homes *homes;
    struct matcher matcher;
    struct report report;
    char *error;
    double share;
};

struct batch {
    const struct options *options;
    struct batch_job *jobs;
    size_t count;
    const char *data_folder;
    atomic_size_t next;
    struct analysis_options analysis;
    struct file_search *search;
    pthread_mutex_t progress_lock;
    struct progress progress;
    double shares;
};

static const struct stack *resolve(void *context, uint32_t stack)
{
    const struct batch_job *job = context;
    return symbols_resolve(job->symbols, stack);
}

static const char *locate(void *context, const struct kernel_source *source,
                          enum home_seeking seeking, uint32_t *line)
{
    const struct batch_job *job = context;
    struct source_clues clues = {source->text, source->files_read,
                                 seeking == SEEK_EVERYWHERE ? resolve(context, source->stack)
                                                            : NULL};
    return homes_locate(job->homes, &clues, line);
}

static bool is_suppressed(void *context, const struct finding *finding)
{
    struct batch_job *job = context;
    return job->matcher.list->lines.count > 0 && matcher_hides(&job->matcher, finding);
}

static void advance(void *context, double share)
{
    struct batch_job *job = context;
    struct batch *batch = job->batch;
    pthread_mutex_lock(&batch->progress_lock);
    batch->shares += share - job->share;
    job->share = share;
    progress_show(&batch->progress, batch->shares / (double)batch->count, g_get_monotonic_time());
    pthread_mutex_unlock(&batch->progress_lock);
}

static void analyze(struct batch_job *job)
{
    struct trace *trace = trace_open(job->path, &job->error);
    if (!trace)
        return;
    trace_set_data_folder(trace, job->batch->data_folder);
    job->symbols = symbols_new(trace, job->batch->search, &job->report);
    struct analysis_options analysis = job->batch->analysis;
    analysis.findings.context = job;
    analysis.kernels.locator = (struct source_locator){job, locate};
    job->homes = homes_new(job->batch->search, analysis.kernels.search_paths,
                           analysis.kernels.search_path_count);
    struct verdict verdict = analysis_run(trace, &analysis);
    stops_add(&verdict, job->path);
    verdict.totals.damaged = trace_is_damaged(trace);
    const struct trace_info *info = trace_info(trace);
    char *command = trace_command_line(info, job->batch->options->plan.with_arguments);
    struct process process = {job->path, info->host, command,
                              info->pid, info->rank, info->created_unix_ns};
    report_add_verdict(&job->report, &verdict, &process);
    free(command);
    matcher_free(&job->matcher);
    homes_free(job->homes);
    symbols_free(job->symbols);
    trace_close(trace);
    advance(job, 1);
}

static void *work(void *context)
{
    struct batch *batch = context;
    for (size_t index; (index = batch->next++) < batch->count;)
        analyze(&batch->jobs[index]);
    return NULL;
}

static void work_in_parallel(struct batch *batch)
{
    size_t wanted = MIN(batch->count, g_get_num_processors()), started = 0;
    pthread_t *threads = alloc_zeroed(wanted, sizeof *threads);
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, batch) == 0)
        started++;
    work(batch);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
}

bool batch_analyze(const struct traces *traces, struct delivery *delivery, bool follows_the_run,
                   struct report *report)
{
    const struct options *options = delivery->options;
    const string_list *paths = &options->search_paths;
    struct batch batch = {
        .options = options,
        .jobs = alloc_zeroed(traces->paths.count, sizeof(struct batch_job)),
        .count = traces->paths.count,
        .data_folder = traces->data_folder,
        .analysis = {.kernels = {.search_paths = paths->items,
                                 .search_path_count = paths->count,
                                 .follows_the_run = follows_the_run,
                                 .asks_drivers = true,
                                 .caches = true},
                     .findings = {.resolve = resolve,
                                  .is_suppressed = is_suppressed,
                                  .keeps_encounters = options->keeps_encounters,
                                  .extra_room = delivery->suppressions.finding_count},
                     .progress = advance},
        .search = search_new(paths->items, paths->count),
        .progress_lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = progress_start(stderr, g_get_monotonic_time()),
    };
    memcpy(batch.analysis.findings.disabled, options->disabled, sizeof options->disabled);
    for (size_t i = 0; i < batch.count; i++)
        batch.jobs[i] = (struct batch_job){.batch = &batch,
                                           .path = traces->paths.items[i],
                                           .matcher.list = &delivery->suppressions};
    work_in_parallel(&batch);
    progress_erase(&batch.progress);
    bool is_complete = true;
    for (struct batch_job *job = batch.jobs; job < batch.jobs + batch.count; job++) {
        report_absorb(report, &job->report);
        if (job->error)
            report_add_gap(report, (struct gap){.reason = job->error});
        is_complete &= !complain_of(job->error);
    }
    search_free(batch.search);
    free(batch.jobs);
    return is_complete;
}

void batch_keep_answers(const struct traces *traces)
{
    ARRAY_FOREACH (path, &traces->paths)
        complain_of(programs_keep_answers(*path));
}
