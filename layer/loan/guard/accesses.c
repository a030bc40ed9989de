#include "loan/guard/accesses.h"

#include "loan/guard/overreach.h"
#include "loan/guard/results.h"
#include "loan/guard/signals.h"
#include "record/record.h"
#include "record/thread.h"
#include "stack/modules.h"
#include "stack/stack.h"
#include "sync/threads.h"

#include <errno.h>
#include <string.h>

/* A kernel that runs on the caller's thread could otherwise trap at each work-item. */
enum { MOST_IGNORED_TRAPS = 16 };

static bool forbids(const struct guard *guard, const struct trace_access *access)
{
    return !guard->needs_change && (guard->forbids_loads || access->deed == TRACE_STORED) &&
           area_meets(&guard->area, access->address, access->size);
}

/* Lifts the guards that forbid the access, and gives up to `room` of them: loans first, and the
 * newest first. */
static size_t take_guards(const struct trace_access *access, struct guard *taken, size_t room)
{
    size_t count = 0;
    for (int is_other = 0; is_other < 2; is_other++) {
        for (size_t i = guard_count; i-- > 0;) {
            if ((guards[i].custody != TRACE_LENT) != is_other || !forbids(&guards[i], access))
                continue;
            if (count < room)
                taken[count++] = guards[i];
            guards_remove(&guards[i]);
        }
    }
    return count;
}

static bool frame_has_returned(const struct guard *guard, enum walk_start start)
{
    if (guard->stack_thread != this_thread.id || !guard->stack_thread)
        return false;
    struct frame_mark frame = unwind_mark_frame(guard->area.start, start);
    return frame.sp && guard->frame.sp &&
           (frame.sp != guard->frame.sp || frame.address != guard->frame.address);
}

static void note(const struct guard *guard, struct trace_access access, enum walk_start start)
{
    if (!frame_has_returned(guard, start)) {
        guard_note_access(guard, access, stack_capture_access(start));
    } else if (guard->custody == TRACE_LENT) {
        struct trace_loan loan = {guard->actor, guard->enqueue_ns, TRACE_LOAN_OFF_STACK,
                                  guard->area.start, area_end(&guard->area) - guard->area.start};
        record_note(&(struct trace_record){.kind = TRACE_LOAN, .loan = loan});
    }
}

/* Takes the stack without the lock, as that may wait for the dynamic linker or an interpreter. */
static void catch_access(struct trace_access access, enum walk_start start)
{
    struct guard taken[3];
    self_mute();
    guards_lock();
    size_t count = take_guards(&access, taken, sizeof taken / sizeof *taken);
    guards_unlock();
    for (size_t i = 0; i < count; i++)
        note(&taken[i], access, start);
    self_unmute();
}

/* The driver is making the access, or the layer itself, so the seal was up too soon. */
static void give_way(uint64_t address)
{
    if (guards_is_holder()) {
        guards_open_page(address);
        return;
    }
    guards_lock();
    for (size_t i = guard_count; i-- > 0;) {
        if (guards[i].is_protected && protection_covers(&guards[i].area, address)) {
            guard_count_gap(&guards[i], FORMAT_NO_PROTECTION);
            guards_remove(&guards[i]);
        }
    }
    guards_unlock();
}

static enum trace_deed deed_of_fault(const ucontext_t *context)
{
#ifdef __x86_64__
    enum { IS_WRITE = 1 << 1 };
    return context->uc_mcontext.gregs[REG_ERR] & IS_WRITE ? TRACE_STORED : TRACE_LOADED;
#else
    enum { IS_WRITE = 1 << 6 };
    const struct _aarch64_ctx *part = (const void *)context->uc_mcontext.__reserved;
    while (part->magic && part->magic != ESR_MAGIC)
        part = (const void *)((const char *)part + part->size);
    return !part->magic || ((const struct esr_context *)part)->esr & IS_WRITE ? TRACE_STORED
                                                                              : TRACE_LOADED;
#endif
}

/* Another thread may have opened the page since the fault, so the access is tried again after any
 * opening. A fault of the program's own comes back at once, and is then passed on. */
static bool claim_fault(const siginfo_t *info, const ucontext_t *context)
{
    static _Thread_local uint64_t openings_seen;
    uint64_t address = (uintptr_t)info->si_addr;
    bool is_guarded = info->si_code > 0 && guards_may_overlap(address, 1);
    if (is_guarded && self.muted)
        give_way(address);
    else if (is_guarded)
        catch_access(
            (struct trace_access){.deed = deed_of_fault(context), .address = address, .size = 1},
            WALK_FROM_FAULT);
    uint64_t openings = guards_openings;
    if (info->si_code != SEGV_ACCERR || openings == openings_seen)
        return false;
    openings_seen = openings;
    return true;
}

/* A pool that the program started may run the driver's work too. */
static bool may_serve_driver(void)
{
    return self.thread && self.thread->routine &&
           modules_find((uintptr_t)self.thread->routine).serves_drivers;
}

static void ignore_trap(size_t slot, struct watch watch, bool is_programs)
{
    static struct {
        struct watch watch;
        unsigned count;
    } ignored[WATCHPOINTS];
    guards_lock();
    ignored[slot].count = watch_equals(ignored[slot].watch, watch) ? ignored[slot].count + 1 : 1;
    ignored[slot].watch = watch;
    for (size_t i = 0; i < guard_count; i++)
        if ((is_programs || ignored[slot].count > MOST_IGNORED_TRAPS) &&
            area_meets(&guards[i].area, watch.address, watch.size))
            guard_count_unwatched(&guards[i]);
    if (ignored[slot].count > MOST_IGNORED_TRAPS && watch_equals(watchpoints_get(slot), watch)) {
        ignored[slot].count = 0;
        watchpoints_set(slot, (struct watch){0});
        for (size_t i = 0; i < guard_count; i++)
            guards[i].is_armed &= !area_meets(&guards[i].area, watch.address, watch.size);
    }
    guards_unlock();
}

/* A result may be overwritten, but not loaded. Gives false where that cannot be told: clearing
 * leaves a word of zeros as it was. */
static bool tell_deed(struct watch watch, enum trace_deed *deed)
{
    *deed = watch.sees_loads ? TRACE_TOUCHED : TRACE_STORED;
    bool is_result = false;
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (guard->needs_change || !area_meets(&guard->area, watch.address, watch.size))
            continue;
        if (guard->custody != TRACE_DEVICE_RESULT)
            return true;
        is_result = true;
        if (guard->is_sealed && results_digest_words(guard) != guard->words_digest)
            *deed = TRACE_STORED;
    }
    return !is_result || *deed == TRACE_STORED ||
           memcmp((void *)watch.address, &(uint64_t){0}, watch.size) != 0;
}

static bool claim_trap(const siginfo_t *info, const ucontext_t *context)
{
    int slot = watchpoints_slot_of(info);
    if (slot < 0 || slot == WATCHPOINTS || guards_is_holder())
        return slot >= 0;
    bool is_programs = !self.muted;
    self_mute();
    guards_lock();
    struct watch watch =
        watchpoints_slot_of(info) == slot ? watchpoints_get((size_t)slot) : (struct watch){0};
    struct trace_access access = {.address = watch.address, .size = watch.size};
    bool is_clear = watch.size && is_programs && tell_deed(watch, &access.deed);
    guards_unlock();
    if (is_clear && !overreach_is_possible(context, watch) && !may_serve_driver())
        catch_access(access, WALK_FROM_TRAP);
    else if (watch.size)
        ignore_trap((size_t)slot, watch, is_programs);
    self_unmute();
    return true;
}

static bool claim(const siginfo_t *info, void *context)
{
    return info->si_signo == SIGSEGV ? claim_fault(info, context) : claim_trap(info, context);
}

void accesses_start(void)
{
    overreach_start();
    signals_start(claim);
}

void accesses_before_transfer(const void *start, size_t size, bool stores)
{
    if (guards_is_holder())
        return;
    int saved_errno = errno;
    struct trace_access access = {
        .deed = stores ? TRACE_STORED : TRACE_LOADED, .address = (uintptr_t)start, .size = size};
    self_mute();
    guards_lock();
    bool would_fail = false;
    for (size_t i = 0; i < guard_count; i++) {
        would_fail |= guards[i].is_sealed && forbids(&guards[i], &access);
        /* Another thread's call could seal it again while this one blocks. */
        if (area_meets(&guards[i].area, access.address, size) &&
            (stores || guards[i].forbids_loads)) {
            guards[i].spares_pages = true;
            guards[i].is_armed = false;
        }
    }
    if (would_fail)
        guards_unseal();
    guards_unlock();
    self_unmute();
    errno = saved_errno;
}

void accesses_after_transfer(const void *start, size_t size, bool stores, const char *function)
{
    if (self.muted || !size)
        return;
    int saved_errno = errno;
    catch_access((struct trace_access){.deed = stores ? TRACE_STORED : TRACE_LOADED,
                                       .address = (uintptr_t)start,
                                       .size = size,
                                       .function = {function, strlen(function)}},
                 WALK_FROM_CALLER);
    errno = saved_errno;
}
