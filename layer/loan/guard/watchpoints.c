#include "loan/guard/watchpoints.h"

#include "base/descriptors.h"
#include "loan/guard/signals.h"
#include "record/options.h"
#include "record/stopwatch.h"
#include "sync/threads.h"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MOST_THREADS = 16, TRACER_CHECK_NS = 100000000, TRAP_OF_PERF = 6, CAME_LATE = 1 };

/* Tells the layer's traps from those of the program's own events. */
static const uint64_t tag = UINT64_C(0x636c726163) << 24;

/* An event is kept alive by a mapping, because the program may close any descriptor. */
static struct slot {
    struct watch watch;
    _Atomic uint16_t generation;
    size_t count;
    struct {
        pid_t thread;
        void *mapping;
    } events[MOST_THREADS];
} slots[WATCHPOINTS];

static bool is_refused, has_missed_threads;

/* The largest aligned word that starts at the byte `offset`, and ends within its row. */
static struct watch word_at(const struct area *area, uint64_t offset)
{
    struct watch watch = {area_address(area, offset), 8, false};
    while (watch.address % watch.size || watch.size > area->row_size - offset % area->row_size)
        watch.size /= 2;
    return watch;
}

static struct watch last_word(const struct area *area)
{
    uint64_t end = area_end(area);
    uint32_t size = 8;
    while (end % size || size > area->row_size)
        size /= 2;
    return (struct watch){end - size, size, false};
}

size_t watchpoints_choose(const struct area *area, bool sees_loads,
                          struct watch watches[WATCHPOINTS])
{
    watches[0] = word_at(area, 0);
    struct watch last = last_word(area);
    size_t count = 1;
    if (watches[0].size < area->size)
        watches[count++] = last;
    for (uint64_t offset = watches[0].size;
         count < WATCHPOINTS && offset < area->size - last.size;) {
        watches[count] = word_at(area, offset);
        offset += watches[count++].size;
    }
    for (size_t i = 0; i < count; i++)
        watches[i].sees_loads = sees_loads;
    return count;
}

/* Elsewhere a watchpoint stops before the access, and the kernel does not step over it. Before
 * Linux 5.19 a trap ends a thread that has blocked it. */
static bool system_suits(void)
{
#if defined(__x86_64__) && defined(PERF_ATTR_SIZE_VER7)
    struct utsname system;
    char *rest = system.release;
    unsigned long major = uname(&system) == 0 ? strtoul(system.release, &rest, 10) : 0;
    return major > 5 || (major == 5 && strtoul(rest + 1, NULL, 10) >= 19);
#else
    return false;
#endif
}

static bool read_tracer(void *has_tracer)
{
    char text[512];
    int file = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    long size = syscall(SYS_read, file, text, sizeof text - 1);
    descriptors_close(file);
    text[size > 0 ? size : 0] = '\0';
    *(bool *)has_tracer = !strstr(text, "TracerPid:\t0\n");
    return true;
}

bool watchpoints_have_debugger(void)
{
    static uint64_t checked_ns;
    static bool has_tracer;
    uint64_t now = stopwatch_now_roughly();
    if (!checked_ns || now - checked_ns > TRACER_CHECK_NS) {
        checked_ns = now | 1;
        is_refused = !system_suits();
        descriptors_lend(read_tracer, &has_tracer);
    }
    return has_tracer;
}

bool watchpoints_are_available(void)
{
    return options.guards & GUARD_WATCHPOINTS && !watchpoints_have_debugger() && !is_refused &&
           signals_take(SIGTRAP);
}

bool watchpoints_have_missed_threads(void)
{
    return has_missed_threads;
}

struct opening {
    size_t slot;
    pid_t thread;
    void *mapping;
};

static bool open_event(void *context)
{
    struct opening *opening = context;
    const struct slot *slot = &slots[opening->slot];
    struct perf_event_attr attributes = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof attributes,
                                         .bp_type = slot->watch.sees_loads ? HW_BREAKPOINT_RW
                                                                           : HW_BREAKPOINT_W,
                                         .bp_addr = slot->watch.address,
                                         .bp_len = slot->watch.size,
                                         .sample_period = 1,
                                         .exclude_kernel = true,
                                         .exclude_hv = true};
#ifdef PERF_ATTR_SIZE_VER7
    attributes.sigtrap = attributes.remove_on_exec = true;
    attributes.sig_data = tag | opening->slot << 16 | slot->generation;
#endif
    int file = (int)syscall(SYS_perf_event_open, &attributes, opening->thread, -1, -1,
                            PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return false;
    long mapping =
        syscall(SYS_mmap, NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, file, (off_t)0);
    descriptors_close(file);
    opening->mapping = mapping == -1 ? NULL : (void *)mapping;
    return mapping != -1;
}

static bool watch_thread(size_t index, pid_t thread)
{
    struct slot *slot = &slots[index];
    for (size_t i = 0; i < slot->count; i++)
        if (slot->events[i].thread == thread)
            return true;
    struct opening opening = {index, thread, NULL};
    has_missed_threads |= slot->count == MOST_THREADS;
    if (slot->count == MOST_THREADS || !descriptors_lend(open_event, &opening))
        return false;
    slot->events[slot->count].thread = thread;
    slot->events[slot->count++].mapping = opening.mapping;
    return true;
}

struct thread_list {
    size_t count;
    pid_t threads[MOST_THREADS];
};

static void list_thread(const struct host_thread *thread, void *context)
{
    struct thread_list *list = context;
    has_missed_threads |= !thread->is_drivers && list->count == MOST_THREADS;
    if (!thread->is_drivers && list->count < MOST_THREADS)
        list->threads[list->count++] = thread->kernel_id;
}

bool watchpoints_set(size_t index, struct watch watch)
{
    struct slot *slot = &slots[index];
    slot->generation++;
    while (slot->count)
        syscall(SYS_munmap, slot->events[--slot->count].mapping, (size_t)getpagesize());
    slot->watch = watch;
    if (!watch.size)
        return true;
    struct thread_list list = {0};
    threads_visit(list_thread, &list);
    bool has_worked = watch_thread(index, gettid());
    for (size_t i = 0; has_worked && i < list.count; i++)
        watch_thread(index, list.threads[i]);
    if (!has_worked)
        slot->watch.size = 0;
    return has_worked;
}

struct watch watchpoints_get(size_t slot)
{
    return slots[slot].watch;
}

void watchpoints_join(void)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        if (slots[i].watch.size)
            watch_thread(i, gettid());
}

/* Neither the events nor their mappings pass to a child. */
void watchpoints_after_fork(void)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        slots[i].count = slots[i].watch.size = 0;
}

int watchpoints_slot_of(const siginfo_t *info)
{
    /* The C library does not name these fields. */
    struct {
        void *address;
        uint64_t data;
        uint32_t type, flags;
    } trap;
    memcpy(&trap, &info->si_addr, sizeof trap);
    if (info->si_code != TRAP_OF_PERF || trap.data >> 24 != tag >> 24)
        return -1;
    size_t slot = (trap.data >> 16) % WATCHPOINTS;
    return trap.flags & CAME_LATE || slots[slot].generation != (uint16_t)trap.data ? WATCHPOINTS
                                                                                   : (int)slot;
}
