#include "loan/guard/watchpoints.h"

#include "base/descriptors.h"
#include "loan/guard/sandbox.h"
#include "loan/guard/signals.h"
#include "loan/guard/solitude.h"
#include "record/options.h"
#include "sync/threads.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MOST_THREADS = 16, TRAP_OF_PERF = 6, CAME_LATE = 1 };

/* Tells the layer's traps from those of the program's own events. */
static const uint64_t tag = UINT64_C(0x636c726163) << 24;

/* An event is kept alive by a mapping, because the program may close any descriptor. */
static struct slot {
    struct watch watch;
    _Atomic uint16_t generation;
    bool has_missed_threads;
    size_t count;
    struct {
        pid_t thread;
        void *mapping;
    } events[MOST_THREADS];
} slots[WATCHPOINTS];

static bool was_refused;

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

static bool are_available(void)
{
    static enum { UNKNOWN, SUITS, DOES_NOT_SUIT } system;
    if (system == UNKNOWN)
        system = system_suits() ? SUITS : DOES_NOT_SUIT;
    return system == SUITS && !solitude_has_supervisor() && signals_take(SIGTRAP) &&
           signals_have_room(SIGTRAP);
}

bool watchpoints_were_refused(void)
{
    return was_refused;
}

bool watchpoints_have_missed_threads(void)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        if (slots[i].watch.size && slots[i].has_missed_threads)
            return true;
    return false;
}

struct opening {
    struct watch watch;
    uint64_t label; /* comes back with each trap */
    pid_t thread;
    size_t pages; /* a second one gets a record for each hit */
    void *mapping;
};

static bool open_event(void *context)
{
    struct opening *opening = context;
    struct perf_event_attr attributes = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof attributes,
                                         .bp_type = opening->watch.sees_loads ? HW_BREAKPOINT_RW
                                                                              : HW_BREAKPOINT_W,
                                         .bp_addr = opening->watch.address,
                                         .bp_len = opening->watch.size,
                                         .sample_period = 1,
                                         .exclude_kernel = true,
                                         .exclude_hv = true};
#ifdef PERF_ATTR_SIZE_VER7
    attributes.sigtrap = attributes.remove_on_exec = true;
    attributes.sig_data = tag | opening->label;
#endif
    int file = (int)syscall(SYS_perf_event_open, &attributes, opening->thread, -1, -1,
                            PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return false;
    long mapping = syscall(SYS_mmap, NULL, opening->pages * (size_t)getpagesize(), PROT_READ,
                           MAP_SHARED, file, (off_t)0);
    descriptors_close(file);
    opening->mapping = mapping == -1 ? NULL : (void *)mapping;
    return mapping != -1;
}

/* Gives the slot's count if the thread has no event there. */
static size_t find_event(const struct slot *slot, pid_t thread)
{
    size_t i = 0;
    while (i < slot->count && slot->events[i].thread != thread)
        i++;
    return i;
}

static void close_event(struct slot *slot, size_t index)
{
    syscall(SYS_munmap, slot->events[index].mapping, (size_t)getpagesize());
    slot->events[index] = slot->events[--slot->count];
}

static bool watch_thread(size_t index, pid_t thread)
{
    struct slot *slot = &slots[index];
    if (find_event(slot, thread) < slot->count)
        return true;
    struct opening opening = {slot->watch, index << 16 | slot->generation, thread, 1, NULL};
    if (slot->count == MOST_THREADS || !descriptors_lend(open_event, &opening))
        return false;
    slot->events[slot->count].thread = thread;
    slot->events[slot->count++].mapping = opening.mapping;
    return true;
}

static bool self_blocks_traps(void)
{
    return self.thread && self.thread->blocks_traps;
}

struct thread_list {
    bool is_partial;
    size_t count;
    pid_t threads[MOST_THREADS];
};

static void list_thread(const struct host_thread *thread, void *context)
{
    struct thread_list *list = context;
    if (thread->is_drivers)
        return;
    if (thread->blocks_traps || list->count == MOST_THREADS)
        list->is_partial = true;
    else
        list->threads[list->count++] = thread->kernel_id;
}

bool watchpoints_set(size_t index, struct watch watch)
{
    struct slot *slot = &slots[index];
    slot->generation++;
    while (slot->count)
        close_event(slot, 0);
    slot->watch = watch;
    if (!watch.size)
        return true;
    struct thread_list list = {0};
    threads_visit(list_thread, &list);
    bool has_worked = options.guards & GUARD_WATCHPOINTS && are_available() &&
                      (self_blocks_traps() || watch_thread(index, gettid()));
    was_refused = !has_worked;
    slot->has_missed_threads = list.is_partial;
    /* One that has just ended is not missed. */
    for (size_t i = 0; has_worked && i < list.count; i++)
        slot->has_missed_threads |= !watch_thread(index, list.threads[i]) && errno != ESRCH;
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
    for (size_t i = 0; i < WATCHPOINTS; i++) {
        if (self_blocks_traps() && watchpoints_are_set_here(i))
            close_event(&slots[i], find_event(&slots[i], gettid()));
        if (slots[i].watch.size)
            slots[i].has_missed_threads |=
                self_blocks_traps() || sandbox_may_kill() || !watch_thread(i, gettid());
    }
}

bool watchpoints_are_set_here(size_t slot)
{
    return find_event(&slots[slot], gettid()) < slots[slot].count;
}

bool watchpoints_set_spare(struct spare_watchpoint *spare, struct watch watch, size_t slot)
{
    struct opening opening = {watch, SPARE_WATCHPOINT << 16, gettid(), 2, NULL};
    if (spare->mapping)
        syscall(SYS_munmap, spare->mapping, opening.pages * (size_t)getpagesize());
    *spare = (struct spare_watchpoint){0};
    if (!watch.size || !are_available())
        return !watch.size;
    if (!open_event(&opening) && errno == ENOSPC && watchpoints_are_set_here(slot)) {
        close_event(&slots[slot], find_event(&slots[slot], opening.thread));
        open_event(&opening);
    }
    if (opening.mapping)
        *spare = (struct spare_watchpoint){watch, opening.mapping, 0};
    return opening.mapping != NULL;
}

bool watchpoints_spare_was_hit(struct spare_watchpoint *spare)
{
    const volatile struct perf_event_mmap_page *page = spare->mapping;
    uint64_t seen = spare->hits_seen;
    spare->hits_seen = page ? page->data_head : 0;
    return spare->hits_seen != seen;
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
    uint8_t slot = (uint8_t)(trap.data >> 16);
    if (trap.flags & CAME_LATE)
        return STALE_WATCHPOINT;
    if (slot >= WATCHPOINTS)
        return SPARE_WATCHPOINT;
    return slots[slot].generation == (uint16_t)trap.data ? slot : STALE_WATCHPOINT;
}
