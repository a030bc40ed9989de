#include "cli/prove/trial.h"

#include "base/invariant.h"
#include "cli/process/complain.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

/* A run that takes this much longer than the first, apart from its holds, is taken to hang. */
enum { SLOWDOWN = 5, LEAST_TIMEOUT_S = 20 };

static void append_name(GString *text, const char *before, struct call_name name)
{
    g_string_append_printf(text, "%s%s", before, schedule_name_text(name).text);
}

char *trial_schedule(const struct schedule_step *steps, size_t count)
{
    GString *text = g_string_new(NULL);
    for (const struct schedule_step *step = steps; step < steps + count; step++) {
        g_string_append_printf(text, "%s%s", step > steps ? "," : "", step_forms[step->kind].word);
        for (size_t i = 0; i < step->call_count; i++)
            append_name(text, i ? "-" : ":", step->calls[i]);
        g_string_append_printf(text, ":%" PRIu32 "%s", step->patience_ms,
                               step->meets ? ":meet" : "");
        if (step->repeats > 1)
            g_string_append_printf(text, ":x%" PRIu32, step->repeats);
        if (!step->bytes.size)
            continue;
        g_string_append_printf(text, ":bytes%" PRIu32, step->bytes.after);
        append_name(text, "=", step->bytes.buffer);
        g_string_append_printf(text, "+%" PRIu64 "+%" PRIu64, step->bytes.offset, step->bytes.size);
    }
    return g_string_free(text, FALSE);
}

double trial_step_seconds(const struct schedule_step *step)
{
    unsigned holds = step->kind == STEP_HIDE ? 2 : step->call_count + step->meets;
    return (double)holds * MAX(step->repeats, 1) * step->patience_ms / 1000;
}

/* The bytes of several processes are summed, since these end in any order. */
static void add_bytes(struct trial_bytes *sum, int file, size_t size)
{
    unsigned char *bytes = alloc_bytes(size);
    if (pread(file, bytes, size, 0) == (ssize_t)size) {
        if (!sum->bytes)
            *sum = (struct trial_bytes){alloc_zeroed(size, 1), size};
        for (size_t i = 0; i < size; i++)
            sum->bytes[i] += bytes[i];
    }
    free(bytes);
}

static void hear(void *context, uint32_t pid, const struct schedule_news *news, int file)
{
    struct trial *trial = context;
    if (news->step >= trial->step_count)
        return;
    if (news->kind == NEWS_BYTES)
        add_bytes(&trial->bytes[news->step], file, trial->steps[news->step].bytes.size);
    if (news->kind == NEWS_DELAYING || news->kind == NEWS_LASTED || news->kind == NEWS_REVEALED) {
        ARRAY_PUSH(&trial->intervals, (struct step_report){.pid = pid, .news = *news});
        return;
    }
    ARRAY_FOREACH (report, &trial->reports) {
        if (report->pid != pid || report->news.step != news->step)
            continue;
        report->ever_reached |= news->reached;
        /* What counts of a hold that gave up is how things stood then. */
        if (!report->has_expired) {
            report->has_expired = news->kind == NEWS_EXPIRED;
            report->was_released |= news->kind == NEWS_KEPT;
            report->news.is_exiting = news->is_exiting;
            report->news.reached |= news->reached;
            report->news.done |= news->done;
            report->news.has_met |= news->has_met;
        }
        return;
    }
    ARRAY_PUSH(&trial->reports,
               (struct step_report){pid, *news, news->reached, news->kind == NEWS_EXPIRED,
                                    news->kind == NEWS_KEPT});
}

int trial_compare_lines(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Threads may print in any order, so that of the lines is not kept. */
static void read_output(struct trial *trial, FILE *output)
{
    enum { MOST_LINES = 1 << 22 };
    rewind(output);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size;
         trial->lines.count < MOST_LINES && (size = getline(&line, &capacity, output)) > 0;)
        if (!g_str_has_prefix(line, "clrace: "))
            ARRAY_PUSH(&trial->lines, XXH3_64bits(line, (size_t)size));
    free(line);
    if (trial->lines.count)
        qsort(trial->lines.items, trial->lines.count, sizeof(uint64_t), trial_compare_lines);
}

static void read_pairs(const struct trial_bench *bench, struct trial *trial, const char *path)
{
    char *error = NULL;
    struct trace *trace = trace_open(path, &error);
    free(error);
    if (!trace)
        return;
    struct verdict verdict = analysis_run(trace, &bench->analysis);
    size_t first = trial->pairs.count;
    ARRAY_FOREACH (finding, &verdict.findings) {
        ARRAY_FOREACH (encounter, &finding->encounters) {
            encounter->process = trace_info(trace)->pid;
            ARRAY_PUSH(&trial->pairs, pair_of(finding->rule, *encounter));
        }
    }
    verdict_free(&verdict);
    trace_close(trace);
    question_list questions = {0};
    for (size_t i = first; i < trial->pairs.count; i++)
        pair_ask(&trial->pairs.items[i], &questions);
    names_find(path, questions.items, questions.count);
    ARRAY_FREE(&questions);
}

double trial_seconds_left(const struct trial_bench *bench)
{
    return (double)(bench->deadline_us - g_get_monotonic_time()) / G_USEC_PER_SEC;
}

static double suitable_timeout(const struct trial_bench *bench, const struct trial *trial)
{
    double seconds = bench->plan.timeout > 0 ? bench->plan.timeout
                                             : SLOWDOWN * bench->first_run_s + LEAST_TIMEOUT_S;
    for (size_t i = 0; i < trial->step_count; i++)
        seconds += trial_step_seconds(&trial->steps[i]);
    return trial->timeout > 0 ? trial->timeout : seconds;
}

static bool may_run(struct trial_bench *bench)
{
    if (bench->obstacle)
        return false;
    if (child_was_interrupted())
        bench->obstacle = "clrace was interrupted";
    else if (trial_seconds_left(bench) <= 0)
        bench->obstacle = "the time of --max-time was used up";
    return !bench->obstacle;
}

static void record(struct trial_bench *bench, struct trial *trial, struct recording_plan *plan,
                   FILE *output)
{
    struct recording recording;
    if (!recording_run(&recording, plan)) {
        bench->obstacle = "the program could not be run again";
        return;
    }
    trial->ending = recording.ending;
    if (may_run(bench) && recording.ending.kind == ENDING_NOT_STARTED)
        bench->obstacle = "the program could not be started again";
    if (!bench->obstacle) {
        read_output(trial, output);
        for (size_t i = 0; trial->wants_pairs && i < recording.traces.paths.count; i++)
            read_pairs(bench, trial, recording.traces.paths.items[i]);
    }
    recording_close(&recording);
}

bool trial_run(struct trial_bench *bench, struct trial *trial)
{
    trial->bytes = alloc_zeroed(trial->step_count, sizeof *trial->bytes);
    if (may_run(bench) && bench->runs == bench->most_runs)
        bench->obstacle = "the runs of --max-runs were used up";
    if (bench->obstacle)
        return false;
    bench->runs++;
    INVARIANT(bench->runs <= bench->expected_runs);
    complain("run %zu of at most %zu: %s, %s", bench->runs, bench->expected_runs, trial->subject,
             trial->manner);
    char *schedule = trial_schedule(trial->steps, trial->step_count);
    FILE *output = tmpfile();
    struct recording_plan plan = {
        .arguments = bench->plan.arguments,
        .timeout = MAX(MIN(suitable_timeout(bench, trial), trial_seconds_left(bench)), DBL_MIN),
        .level = LEVEL_FAST,
        .allows_empty = true,
        .silences_live_check = true,
        .input = input_repeat(bench->input),
        .output = output ? fileno(output) : -1,
        .schedule = schedule,
        .listener = {hear, trial}};
    if (plan.input < 0 || !output || fcntl(plan.output, F_SETFD, FD_CLOEXEC) != 0)
        bench->obstacle = "there was no room to keep the program's input or output";
    else
        record(bench, trial, &plan, output);
    close(plan.input);
    if (output)
        fclose(output);
    free(schedule);
    return !bench->obstacle;
}

static int progress_of(struct step_report report, const struct schedule_step *step)
{
    bool is_kept = !report.has_expired && report.news.reached == (1U << step->call_count) - 1;
    return __builtin_popcount(report.news.reached) + 4 * is_kept;
}

struct step_report trial_report(const struct trial *trial, size_t step)
{
    struct step_report best = {0};
    ARRAY_FOREACH (report, &trial->reports)
        if (report->news.step == step &&
            progress_of(*report, &trial->steps[step]) > progress_of(best, &trial->steps[step]))
            best = *report;
    return best;
}

bool trial_kept(const struct trial *trial, size_t step)
{
    return progress_of(trial_report(trial, step), &trial->steps[step]) > SCHEDULE_MOST_CALLS;
}

bool trial_strayed(const struct trial *trial, size_t step)
{
    ARRAY_FOREACH (report, &trial->reports)
        if (report->news.step == step &&
            report->ever_reached == (1U << trial->steps[step].call_count) - 1)
            return false;
    return true;
}

void trial_free(struct trial *trial)
{
    for (size_t i = 0; trial->bytes && i < trial->step_count; i++)
        free(trial->bytes[i].bytes);
    free(trial->bytes);
    ARRAY_FREE(&trial->reports);
    ARRAY_FREE(&trial->intervals);
    ARRAY_FREE(&trial->lines);
    ARRAY_FREE(&trial->pairs);
}
