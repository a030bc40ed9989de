#include "loan/guard/accesses.h"

#include "record/record.h"
#include "record/thread.h"
#include "stack/stack.h"
#include "sync/self.h"

#include <errno.h>
#include <string.h>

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
void accesses_catch(struct trace_access access, enum walk_start start)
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
    accesses_catch((struct trace_access){.deed = stores ? TRACE_STORED : TRACE_LOADED,
                                         .address = (uintptr_t)start,
                                         .size = size,
                                         .function = {function, strlen(function)}},
                   WALK_FROM_CALLER);
    errno = saved_errno;
}
