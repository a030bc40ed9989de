#include "cli/commands/batch.h"

#include "base/words.h"
#include "cli/commands/job.h"
#include "cli/commands/progress.h"
#include "cli/commands/subcommand.h"
#include "replay/programs.h"
#include "trace/attachment.h"

#include <glib.h>
#include <unistd.h>

enum { MOST_TAILS = 256, TAILS_BEGUN_AT_ONCE = 4 };
/* A run that is shorter and smaller than this is simply analysed afterwards. */
enum { YOUNGEST_TAILED_US = G_USEC_PER_SEC / 2, SMALLEST_TAILED = 4 << 20 };

struct batch_job {
    struct job job;
    struct stat file;
    pthread_t thread;
    bool has_thread, is_listed;
    atomic_bool is_done;
};

typedef ARRAY(struct batch_job *) job_list;

struct batch {
    struct job_settings settings;
    int64_t start_us;
    struct tail_options tail;
    struct tailed_run run;
    job_list tailed, listed;
    atomic_size_t next;
    pthread_mutex_t progress_lock;
    struct progress progress;
    double shares;
    size_t job_count; /* 0 while the program runs */
};

static void advance(void *context, double share)
{
    struct batch *batch = context;
    pthread_mutex_lock(&batch->progress_lock);
    batch->shares += share;
    if (batch->job_count)
        progress_show(&batch->progress, batch->shares / (double)batch->job_count,
                      g_get_monotonic_time());
    pthread_mutex_unlock(&batch->progress_lock);
}

struct batch *batch_new(struct delivery *delivery, bool follows_the_run)
{
    const string_list *paths = &delivery->options->search_paths;
    struct batch *batch = NEW(struct batch);
    *batch = (struct batch){.settings = {.delivery = delivery,
                                         .search = search_new(paths->items, paths->count),
                                         .follows_the_run = follows_the_run,
                                         .advance = advance,
                                         .context = batch},
                            .start_us = g_get_monotonic_time(),
                            .tail = {.poll_ms = TAIL_POLL_MS, .run = &batch->run},
                            .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    return batch;
}

static struct batch_job *new_job(struct batch *batch, const char *path)
{
    struct batch_job *job = NEW(struct batch_job);
    job->job = (struct job){.settings = &batch->settings, .path = alloc_string(path)};
    stat(path, &job->file);
    return job;
}

static void *run_job(void *context)
{
    struct batch_job *job = context;
    job_run(&job->job);
    job->is_done = true;
    return NULL;
}

/* Gives the number of those that are still at work. */
static size_t join_tails(struct batch *batch, bool waits)
{
    size_t busy = 0;
    ARRAY_FOREACH (job, &batch->tailed) {
        if ((*job)->has_thread && (waits || (*job)->is_done))
            (*job)->has_thread = pthread_join((*job)->thread, NULL) != 0;
        busy += (*job)->has_thread;
    }
    return busy;
}

static bool is_worth_tailing(const struct batch *batch, const char *path)
{
    struct stat status;
    return g_get_monotonic_time() >= batch->start_us + YOUNGEST_TAILED_US ||
           (stat(path, &status) == 0 && status.st_size >= SMALLEST_TAILED);
}

void batch_tail(struct batch *batch, const struct recording *recording, bool keeps_traces,
                struct herald *herald)
{
    if (!batch->tailed.count) {
        batch->settings.data_folder = recording->traces.data_folder;
        batch->tail.frees = !keeps_traces;
    }
    size_t room = MOST_TAILS - join_tails(batch, false);
    for (size_t i = 0; i < MIN(room, TAILS_BEGUN_AT_ONCE) &&
                       batch->tailed.count < recording->escapes.traces.count;
         i++) {
        const char *path = recording->escapes.traces.items[batch->tailed.count].path;
        if (!is_worth_tailing(batch, path))
            return;
        struct batch_job *job = new_job(batch, path);
        job->job.tail = &batch->tail;
        job->job.herald = herald;
        ARRAY_PUSH(&batch->tailed, job);
        /* A trace that is out of reach is left to the end, where that gets its complaint. */
        job->has_thread =
            access(path, R_OK) == 0 && pthread_create(&job->thread, NULL, run_job, job) == 0;
        if (!job->has_thread)
            job->job.tail = NULL;
    }
}

static struct batch_job *job_for(struct batch *batch, GHashTable *tailed, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    struct batch_job *job = g_hash_table_lookup(tailed, &status.st_ino);
    return job && job->file.st_dev == status.st_dev && !job->is_listed ? job : new_job(batch, path);
}

/* The jobs of the traces in their order, then those whose traces have vanished. */
static void list_jobs(struct batch *batch, const struct traces *traces)
{
    GHashTable *tailed = g_hash_table_new(g_int64_hash, g_int64_equal);
    ARRAY_FOREACH (job, &batch->tailed)
        if ((*job)->job.tail)
            g_hash_table_insert(tailed, &(*job)->file.st_ino, *job);
    ARRAY_FOREACH (path, &traces->paths) {
        struct batch_job *job = job_for(batch, tailed, *path);
        job->is_listed = true;
        ARRAY_PUSH(&batch->listed, job);
    }
    g_hash_table_destroy(tailed);
    ARRAY_FOREACH (job, &batch->tailed)
        if (!(*job)->is_listed)
            ARRAY_PUSH(&batch->listed, *job);
}

static void *work(void *context)
{
    struct batch *batch = context;
    for (size_t index; (index = batch->next++) < batch->listed.count;) {
        struct batch_job *job = batch->listed.items[index];
        if (job->is_listed && !job->job.tail)
            job_run(&job->job);
    }
    return NULL;
}

static void work_in_parallel(struct batch *batch)
{
    size_t wanted = MIN(batch->listed.count, g_get_num_processors()), started = 0;
    pthread_t *threads = alloc_zeroed(wanted, sizeof *threads);
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, batch) == 0)
        started++;
    work(batch);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
}

bool batch_finish(struct batch *batch, const struct traces *traces, struct report *report)
{
    tailed_run_end(&batch->run);
    if (!batch->tailed.count)
        batch->settings.data_folder = traces->data_folder;
    list_jobs(batch, traces);
    pthread_mutex_lock(&batch->progress_lock);
    batch->progress = progress_start(stderr, g_get_monotonic_time());
    batch->job_count = batch->listed.count;
    pthread_mutex_unlock(&batch->progress_lock);
    work_in_parallel(batch);
    join_tails(batch, true);
    progress_erase(&batch->progress);
    bool is_complete = true;
    ARRAY_FOREACH (listed, &batch->listed) {
        struct job *job = &(*listed)->job;
        report_absorb(report, &job->report);
        if (job->error)
            report_add_gap(report, (struct gap){.reason = job->error});
        is_complete &= !complain_of(job->error);
        free(job->path);
        free(*listed);
    }
    search_free(batch->settings.search);
    ARRAY_FREE(&batch->tailed);
    ARRAY_FREE(&batch->listed);
    free(batch);
    return is_complete;
}

void batch_annotate(const struct recording *recording, const struct recording_plan *plan)
{
    char *ending = recording_phrase_ending(recording, plan->timeout);
    struct attached_run run = {words_file_name(plan->arguments[0]), ending,
                               recording->ending.status};
    ARRAY_FOREACH (path, &recording->traces.paths) {
        char *error = NULL;
        struct trace_bytes answers = programs_ask_drivers(*path, &error);
        complain_of(error ? error : attachment_add_run(*path, answers, run));
        free((void *)answers.data);
    }
    free(ending);
}
