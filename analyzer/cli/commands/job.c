#include "cli/commands/job.h"

#include "replay/analysis.h"
#include "replay/stops.h"
#include "report/core/symbols.h"
#include "report/html/graphs.h"
#include "report/html/html.h"
#include "symbols/homes.h"
#include "trace/attachment.h"

#include <glib.h>
#include <string.h>

static const struct stack *resolve(void *context, uint32_t stack)
{
    const struct job *job = context;
    return symbols_resolve(job->symbols, stack);
}

static const char *locate(void *context, const struct kernel_source *source,
                          enum home_seeking seeking, uint32_t *line)
{
    const struct job *job = context;
    struct source_clues clues = {source->text, source->files_read,
                                 symbols_resolve_above_libc(job->symbols, source->stack),
                                 seeking == SEEK_EVERYWHERE};
    return homes_locate(job->homes, &clues, line);
}

static bool is_suppressed(void *context, const struct finding *finding)
{
    struct job *job = context;
    return job->matcher.list->lines.count > 0 && matcher_hides(&job->matcher, finding);
}

static void announce(struct job *job, struct verdict *verdict)
{
    if (!job->herald || !job->tail || job->tail->run->has_ended ||
        g_get_monotonic_time() < job->herald->ready_us)
        return;
    ARRAY_FOREACH (finding, &verdict->findings) {
        if (finding->was_offered || !finding->message)
            continue;
        finding->was_offered = true;
        if (!is_suppressed(job, finding))
            herald_announce(job->herald, finding, &job->process);
    }
}

static size_t count_reports(const struct options *options, report_writer *write)
{
    size_t count = options->write == write;
    ARRAY_FOREACH (further, &options->further_reports)
        count += further->write == write;
    return count;
}

/* Text has no stops. */
static bool writes_only_text(const struct options *options)
{
    return count_reports(options, text_write) > options->further_reports.count;
}

static void show_progress(void *context, double share, struct verdict *so_far)
{
    struct job *job = context;
    job->settings->advance(job->settings->context, share - job->share);
    job->share = share;
    announce(job, so_far);
    if (job->sketcher)
        sketcher_keep_up(job->sketcher, so_far);
}

static struct verdict analyze(struct job *job, struct trace *trace)
{
    struct delivery *delivery = job->settings->delivery;
    const struct options *options = delivery->options;
    struct analysis_options analysis = {
        .kernels = {.search_paths = options->search_paths.items,
                    .search_path_count = options->search_paths.count,
                    .follows_the_run = job->settings->follows_the_run,
                    .asks_drivers = true,
                    .caches = true,
                    .locator = {job, locate}},
        .findings = {.resolve = resolve,
                     .is_suppressed = is_suppressed,
                     .context = job,
                     .keeps_encounters = options->keeps_encounters,
                     .extra_room = delivery->suppressions.finding_count},
        .progress = show_progress};
    memcpy(analysis.findings.disabled, options->disabled, sizeof options->disabled);
    job->matcher.list = &delivery->suppressions;
    /* What has been freed cannot be read again for these. */
    if (job->tail && job->tail->frees) {
        analysis.names_calls = !writes_only_text(options);
        job->sketcher =
            count_reports(options, html_write) ? sketcher_new(trace, job->settings->search) : NULL;
        analysis.graph = job->sketcher ? sketcher_visitor(job->sketcher) : NULL;
    }
    struct verdict verdict = analysis_run(trace, &analysis);
    /* A process may end long before the run does. */
    if (job->herald && job->tail)
        tailed_run_await(job->tail->run, job->herald->ready_us);
    show_progress(job, 1, &verdict);
    if (job->sketcher)
        sketcher_finish(job->sketcher, &verdict);
    matcher_free(&job->matcher);
    return verdict;
}

/* Of one process. Only the run as a whole has an exit status. */
static const char *const endings[] = {[TRACE_EXITED] = "exited",
                                      [TRACE_KILLED] = "ended by a signal, _exit or exec",
                                      [TRACE_CAPPED] = "outlasted its trace",
                                      [TRACE_NO_ROOM] = "outlasted its trace",
                                      [TRACE_DAMAGED] = "left a damaged trace"};

static void describe_run(struct report *report, const struct trace *trace)
{
    struct attached_run run = attachment_run(trace_attachment(trace));
    struct arena *arena = &report->arena;
    if (run.program)
        report->run = (struct run_facts){arena_text(arena, run.program),
                                         arena_text(arena, trace_info(trace)->host),
                                         arena_text(arena, run.ending), run.status};
}

void job_run(struct job *job)
{
    const struct job_settings *settings = job->settings;
    struct trace *trace = job->tail ? trace_tail(job->path, job->tail, &job->error)
                                    : trace_open(job->path, &job->error);
    if (!trace)
        return;
    trace_set_data_folder(trace, settings->data_folder);
    const struct trace_info *info = trace_info(trace);
    char *command = trace_command_line(info, settings->delivery->options->plan.with_arguments);
    job->process = (struct process){job->path,
                                    info->host,
                                    command,
                                    info->pid,
                                    info->rank,
                                    info->created_unix_ns,
                                    .level = level_names()[info->level]};
    job->symbols = symbols_new(trace, settings->search, &job->report);
    const string_list *paths = &settings->delivery->options->search_paths;
    job->homes = homes_new(settings->search, paths->items, paths->count);
    if (job->tail)
        job->tail->run->tails++;
    struct verdict verdict = analyze(job, trace);
    if (job->tail)
        job->tail->run->tails--;
    if (!info->has_freed_records && !writes_only_text(settings->delivery->options))
        stops_add(&verdict, job->path);
    job->process.ending = endings[info->ending];
    verdict.totals.damaged = trace_is_damaged(trace);
    describe_run(&job->report, trace);
    report_add_verdict(&job->report, &verdict, &job->process);
    free(command);
    homes_free(job->homes);
    symbols_free(job->symbols);
    trace_close(trace);
}
