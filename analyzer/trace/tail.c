#include "trace/tail.h"

#include "trace/header.h"

#include <clrace/brake.h>
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

enum { SHORT_LAG_POLLS = 5 };
enum { MOST_BEHIND_US = 1500 * 1000, FIRST_PACE = 8 << 20, LEAST_TIMED = 256 << 10 };
enum { MOST_UNREAD = 24 << 20, MOST_UNREAD_IN_RUN = 32 << 20, LEAST_UNREAD = 1 << 20 };
enum { CONCESSION_PER_POLL = 64 << 10, MOST_CONCESSION = 16 << 20 };
/* The traces of a small run stay whole, in case the analysis dies. */
enum { MOST_SPARED = 8 << 20 };

void tailed_run_end(struct tailed_run *run)
{
    g_mutex_lock(&run->lock);
    run->has_ended = true;
    g_cond_broadcast(&run->ending);
    g_mutex_unlock(&run->lock);
}

void tailed_run_await(struct tailed_run *run, int64_t until_us)
{
    g_mutex_lock(&run->lock);
    while (!run->has_ended && g_cond_wait_until(&run->ending, &run->lock, until_us))
        continue;
    g_mutex_unlock(&run->lock);
}

/* Neither sign is enough: the id may be from another namespace, and not every file system keeps
 * the mark of launcher_mark_in_use. */
static bool process_has_ended(const struct tail *tail)
{
    struct flock mark = {.l_type = F_WRLCK, .l_len = 1};
    return kill((pid_t)tail->header->pid, 0) != 0 && errno == ESRCH &&
           fcntl(tail->source->file, F_OFD_GETLK, &mark) == 0 && mark.l_type == F_UNLCK;
}

static void find_new_chunks(struct tail *tail)
{
    struct format_header header;
    char *cause = header_read(tail->source, &header);
    if (cause)
        source_damaged(tail->source, "%s", cause);
    else
        memcpy(tail->header, &header, offsetof(struct format_header, host));
    free(cause);
    chunks_find_new(tail->index, tail->source, tail->header);
}

/* In this order, every record that is taken has its next chunk and its stack. */
static void take_news(struct tail *tail)
{
    find_new_chunks(tail);
    chunks_extend_threads(tail->index, tail->source);
    find_new_chunks(tail);
    chunks_extend_catalogue(tail->index, tail->source);
    catalogue_read(tail->catalogue, tail->source, tail->index->catalogue);
}

static bool is_spared(struct tail *tail, uint64_t size)
{
    return !tail->options.frees ||
           atomic_fetch_add(&tail->options.run->spared, size) + size <= MOST_SPARED;
}

static void punch_hole(struct tail *tail, uint64_t offset, uint64_t size)
{
    tail->has_freed |= fallocate(tail->source->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                 (off_t)offset, (off_t)size) == 0;
}

static void free_space(void *tail, uint64_t offset, uint64_t size)
{
    if (!is_spared(tail, size))
        punch_hole(tail, offset, size);
}

static void measure_pace(struct tail *tail)
{
    uint64_t size = tail->source->bytes_read - tail->polled_bytes;
    uint64_t busy_us = (uint64_t)(g_get_monotonic_time() - tail->polled_us) + 1;
    if (size >= LEAST_TIMED)
        tail->pace = size * MOST_BEHIND_US / busy_us;
    tail->polled_bytes = tail->source->bytes_read;
}

/* The disk sets one limit, and the time until a finding is printed another. */
static uint64_t most_unread(const struct tail *tail)
{
    unsigned tails = tail->options.frees ? tail->options.run->tails : 1;
    uint64_t share = MOST_UNREAD_IN_RUN / MAX(tails, 1);
    return CLAMP(MIN(share, tail->pace ? tail->pace : FIRST_PACE), LEAST_UNREAD, MOST_UNREAD);
}

/* A brake that stayed on while the reader waits for the process would be a deadlock. */
static void move_brake(struct tail *tail, uint64_t unread_size, enum tail_need need)
{
    uint64_t size = tail->header->size;
    if (need == TAIL_MORE)
        tail->concession = 0;
    else if (size > tail->allowance)
        tail->concession += tail->options.frees ? CONCESSION_PER_POLL : MOST_UNREAD;
    uint64_t allowance = size - unread_size + most_unread(tail) + tail->concession;
    if (allowance > tail->allowance)
        tail->allowance = allowance;
    bool gives_up =
        tail->options.frees && need == TAIL_ANY_END && tail->concession > MOST_CONCESSION;
    brake_set(tail->source->file, gives_up ? BRAKE_STOP : tail->allowance);
}

/* A thread stamps a record a moment before it seals it. The lag, and the time that passes without
 * any record, are counted in polls, which do not pass while the whole run is suspended. */
static void advance_safe_time(struct tail *tail, uint64_t unread_size)
{
    uint64_t lag =
        tail->is_awaited || unread_size > most_unread(tail) / 2 ? SHORT_LAG_POLLS : TAIL_LAG_POLLS;
    uint64_t *latest_ns = tail->latest_ns, slots = COUNT_OF(tail->latest_ns);
    uint64_t now_ns = latest_ns[tail->polls % slots] + tail->options.poll_ms * UINT64_C(1000000);
    latest_ns[++tail->polls % slots] = MAX(now_ns, tail->index->latest_ns);
    uint64_t safe_ns = latest_ns[(tail->polls + slots - lag) % slots] + 1;
    if (safe_ns > tail->safe_ns)
        tail->safe_ns = safe_ns;
}

void tail_poll(struct tail *tail, enum tail_need need)
{
    struct source *source = tail->source;
    if (!source->is_growing)
        return;
    measure_pace(tail);
    tailed_run_await(tail->options.run, tail->polled_us + tail->options.poll_ms * INT64_C(1000));
    tail->polls_since_stop += tail->header->stop != FORMAT_RECORDING;
    bool is_last = tail->options.run->has_ended || process_has_ended(tail) ||
                   tail->polls_since_stop > TAIL_LAG_POLLS;
    take_news(tail);
    tail->polled_us = g_get_monotonic_time();
    uint64_t unread_size = chunks_sweep(tail->index, free_space, tail);
    advance_safe_time(tail, unread_size);
    move_brake(tail, unread_size, need);
    if (is_last || source->damage)
        tail_end(tail);
}

void tail_end(struct tail *tail)
{
    tail->source->is_growing = false;
    tail->safe_ns = TRACE_NEVER;
    brake_set(tail->source->file, BRAKE_OFF);
}

void tail_discard(struct tail *tail, const char *data_path)
{
    struct stat trace = {0}, data = {0};
    if (!tail->options.frees || tail->options.run->has_ended)
        return;
    fstat(tail->source->file, &trace);
    stat(data_path, &data);
    if (is_spared(tail, (uint64_t)(trace.st_blocks + data.st_blocks) * S_BLKSIZE))
        return;
    punch_hole(tail, tail->header->first_chunk, tail->header->size);
    unlink(data_path);
}

bool tail_is_pressed(const struct tail *tail)
{
    return tail->options.frees && tail->concession > MOST_CONCESSION / 4;
}
