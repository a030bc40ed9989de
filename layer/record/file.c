#include "record/file.h"

#include "base/descriptors.h"
#include "base/pages.h"
#include "base/spin.h"
#include "format/frame.h"
#include "record/message.h"
#include "record/options.h"
#include "record/path.h"
#include "record/space.h"
#include "record/thread.h"

#include <clrace/brake.h>
#include <clrace/checksum.h>
#include <clrace/rank.h>
#include <clrace/records.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { FEW_STREAMS = 8, TAILED_CHUNK_SIZE = 256 << 10, BRAKE_NAP_NS = 5 * 1000 * 1000 };
enum { UNGUARDED_BATCH = 256 };

_Atomic enum file_state file_state;

static struct format_header *_Atomic header;
static size_t page_size;
static bool is_tailed;
static struct spin header_lock;
static uint64_t signals_before_lock;
static atomic_int active_threads = 1;
static atomic_bool exited;
static _Atomic uint32_t unguarded[FORMAT_UNGUARDED_CAUSES];

static void read_command_line(char *command, size_t capacity)
{
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    long size = syscall(SYS_read, file, command, capacity - 1);
    syscall(SYS_close, file);
    for (long i = (long)strlen(command) + 1; i < size; i++) {
        if (!options.records_arguments)
            command[i] = '\0';
        else if (!command[i] && i < size - 1)
            command[i] = ' ';
    }
}

/* False if this process has no trace: the child of a fork or vfork may still see its parent's.
 * Signals wait, since a handler could need the lock, or never return. */
static bool lock_header(void)
{
    static const uint64_t faults =
        1 << (SIGSEGV - 1) | 1 << (SIGBUS - 1) | 1 << (SIGTRAP - 1) | 1 << (SIGSYS - 1);
    if (!header || header->pid != (uint32_t)getpid())
        return false;
    uint64_t before;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){~faults}, &before, sizeof before);
    spin_lock(&header_lock);
    signals_before_lock = before;
    return true;
}

static void unlock_header(void)
{
    uint64_t before = signals_before_lock;
    spin_unlock(&header_lock);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

static void publish_thread_count(void)
{
    if (!lock_header())
        return;
    int count = active_threads;
    FRAME_SET(header, active_threads, count > 0 ? (uint32_t)count : 0);
    unlock_header();
}

void file_count_threads(int change)
{
    active_threads += change;
    publish_thread_count();
}

static bool map_header(void *context)
{
    struct format_header *first = context;
    read_command_line(first->command, sizeof first->command);
    frame_seal_header(first);
    int file = path_claim(first);
    if (file < 0)
        return false;
    header = space_map(file, 0, sizeof *first);
    if (!header) {
        int cause = errno;
        unlink(path_of_trace());
        errno = cause;
    }
    descriptors_close(file);
    return header != NULL;
}

static bool create(bool has_host_hooks)
{
    static struct format_header first;
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    first = (struct format_header){.version = FORMAT_VERSION,
                                   .first_chunk = (uint32_t)page_size,
                                   .run_id = options.run_id,
                                   .size = page_size,
                                   .reach = page_size,
                                   .stop_ns = TRACE_NEVER,
                                   .exited = exited,
                                   .pid = (uint32_t)getpid(),
                                   .rank = rank_of_this_process(),
                                   .level = options.level,
                                   .has_host_hooks = has_host_hooks};
    first.created_unix_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    memcpy(first.magic, FORMAT_MAGIC, sizeof first.magic);
    gethostname(first.host, sizeof first.host - 1);
    errno = EFBIG;
    if (space_largest_file() >= sizeof first && descriptors_lend(map_header, &first))
        return true;
    message_trouble("cannot write the trace %.800s: %s",
                    *path_of_trace() ? path_of_trace() : options.trace,
                    errno == EEXIST ? "it exists and is not a trace" : strerror(errno));
    return false;
}

bool file_create(bool has_host_hooks)
{
    int saved_errno = errno;
    bool created = create(has_host_hooks);
    if (created) {
        publish_thread_count();
        file_state = FILE_GROWING;
    }
    errno = saved_errno;
    return created;
}

void file_abandon(void)
{
    file_state = FILE_ABSENT;
    pages_unmap(atomic_exchange(&header, NULL), sizeof *header);
    spin_unlock(&header_lock);
    active_threads = 1;
    for (size_t cause = 0; cause < FORMAT_UNGUARDED_CAUSES; cause++)
        unguarded[cause] = 0;
    path_abandon();
}

uint64_t file_identity(void)
{
    return checksum_identity(header);
}

void file_hold(void)
{
    int saved_errno = errno;
    /* The child of a vfork sees its parent's header. */
    if (file_state == FILE_GROWING && header->pid == (uint32_t)getpid())
        path_hold(header);
    errno = saved_errno;
}

/* Recording goes on, for libraries call OpenCL from their own destructors. */
__attribute__((destructor)) static void note_exit(void)
{
    exited = true;
    if (!lock_header())
        return;
    for (size_t cause = 0; cause < FORMAT_UNGUARDED_CAUSES; cause++)
        FRAME_SET(header, unguarded[cause], unguarded[cause]);
    FRAME_SET(header, exited, true);
    unlock_header();
}

struct space {
    uint64_t offset;
    size_t size;
    void *pages;
    uint64_t allowance;
};

static bool map_new_space(void *context)
{
    struct space *space = context;
    int file = path_reopen(header);
    if (file < 0)
        return false;
    space->allowance = brake_allowance(file);
    space->pages = space_add(file, space->offset, space->size);
    descriptors_close(file);
    return space->pages != NULL;
}

/* About `wanted` bytes in whole pages, or what is left under `limit`. */
static size_t fit(size_t wanted, size_t least_size, uint64_t limit)
{
    uint64_t offset = header->size, left = limit > offset ? (limit - offset) & -page_size : 0;
    size_t size = (wanted + page_size - 1) & -page_size;
    /* The analysis cannot free a chunk that is still being filled. */
    if (is_tailed && header->stream_count > FEW_STREAMS && size > TAILED_CHUNK_SIZE &&
        least_size <= TAILED_CHUNK_SIZE)
        size = TAILED_CHUNK_SIZE;
    /* One odd chunk brings those after it to the boundaries of huge pages. */
    size_t to_boundary = SPACE_HUGE_PAGE - offset % SPACE_HUGE_PAGE;
    if (size == SPACE_HUGE_PAGE && to_boundary >= least_size)
        size = to_boundary;
    return size < left ? size : left;
}

bool file_grow(struct encoder *encoder, size_t size, size_t least_size, uint64_t time_ns)
{
    if (!lock_header())
        return false;
    int saved_errno = errno;
    uint64_t system_limit = space_largest_file();
    bool is_capped = options.max_size <= system_limit;
    struct space space = {header->size,
                          fit(size, least_size, is_capped ? options.max_size : system_limit), NULL,
                          BRAKE_OFF};
    bool fits = space.size >= least_size;
    if (fits)
        frame_reserve(header, space.size);
    bool has_grown = fits && descriptors_lend(map_new_space, &space);
    if (has_grown)
        frame_add_chunk(header, encoder, space.pages, space.size, time_ns);
    is_tailed = space.allowance != BRAKE_OFF;
    this_thread.is_braked = header->size > space.allowance;
    unlock_header();
    if (!fits && is_capped)
        file_stop(FORMAT_CAPPED, "it has reached CLRACE_MAX_SIZE", time_ns);
    else if (fits && !has_grown && errno == ESTALE)
        file_stop(FORMAT_NO_ROOM, "another file has taken its place", time_ns);
    else if (!has_grown)
        file_stop(FORMAT_NO_ROOM, strerror(fits ? errno : EFBIG), time_ns);
    errno = saved_errno;
    return has_grown;
}

/* Changing the header costs more than a transfer, so until the exit a large count lags a little. */
void file_count_unguarded(enum format_unguarded cause)
{
    uint32_t count = unguarded[cause] < INT32_MAX ? ++unguarded[cause] : INT32_MAX;
    if ((count > UNGUARDED_BATCH && count % UNGUARDED_BATCH) || !lock_header())
        return;
    FRAME_SET(header, unguarded[cause], unguarded[cause]);
    unlock_header();
}

static bool read_brake(void *allowance)
{
    int file = path_reopen(header);
    if (file >= 0)
        *(uint64_t *)allowance = brake_allowance(file);
    descriptors_close(file);
    return file >= 0;
}

bool file_is_tailed(void)
{
    uint64_t allowance;
    return file_state == FILE_GROWING && descriptors_lend(read_brake, &allowance) &&
           allowance != BRAKE_OFF;
}

void file_await_analysis(void)
{
    int saved_errno = errno;
    this_thread.is_braked = false;
    for (uint64_t allowance; file_state == FILE_GROWING &&
                             descriptors_lend(read_brake, &allowance) &&
                             __atomic_load_n(&header->size, __ATOMIC_RELAXED) > allowance;) {
        if (allowance == BRAKE_STOP)
            file_stop(FORMAT_NO_ROOM,
                      "a call that does not return holds the analysis up; use --trace",
                      this_thread.latest_ns + 1);
        else
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = BRAKE_NAP_NS}, NULL);
    }
    errno = saved_errno;
}

void file_count_unwatched_loan(void)
{
    if (!lock_header())
        return;
    if (header->unwatched_loans < INT32_MAX)
        FRAME_SET(header, unwatched_loans, header->unwatched_loans + 1);
    unlock_header();
}

void file_note_loss(uint64_t time_ns)
{
    if (time_ns >= __atomic_load_n(&header->stop_ns, __ATOMIC_RELAXED) || !lock_header())
        return;
    if (time_ns < header->stop_ns)
        FRAME_SET(header, stop_ns, time_ns);
    unlock_header();
}

void file_stop(enum format_stop stop, const char *cause, uint64_t time_ns)
{
    if (file_state == FILE_ABSENT)
        return;
    file_note_loss(time_ns);
    if (!lock_header())
        return;
    bool is_first = header->stop == FORMAT_RECORDING;
    if (is_first)
        FRAME_SET(header, stop, stop);
    unlock_header();
    file_state = FILE_STOPPED;
    if (is_first)
        (stop == FORMAT_CAPPED ? message_line : message_trouble)(
            "recording to %.800s has stopped: %s", path_of_trace(), cause);
}
