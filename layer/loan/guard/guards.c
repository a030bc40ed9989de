#include "loan/guard/guards.h"

#include "base/arena.h"
#include "loan/guard/net.h"
#include "loan/guard/results.h"
#include "loan/guard/watchpoints.h"
#include "record/options.h"
#include "record/record.h"
#include "sync/self.h"

#include <errno.h>
#include <sys/mman.h>

/* Pointers that have been unmapped pile up, and the latest are the ones that get used. */
enum { MOST_UNMAPPED = 8 };

struct guard guards[MOST_GUARDS];
BUSY _Atomic size_t guard_count;
_Atomic uint64_t guards_openings;

static struct spin lock;
static _Thread_local bool is_holder;
static uint64_t last_serial;

/* The guards' hulls again, for reading without the lock. `version` is odd while they change. */
static struct {
    _Atomic uint64_t version;
    _Atomic uint64_t starts[MOST_GUARDS], ends[MOST_GUARDS];
} hulls;

/* The flag covers more than the lock, as a trap can come at any instruction. */
void guards_lock(void)
{
    is_holder = true;
    atomic_signal_fence(memory_order_seq_cst);
    spin_lock(&lock);
}

static bool needs_net(void)
{
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->is_wrapped && guard->is_protected)
            return true;
    return false;
}

void guards_unlock(void)
{
    if (net_is_up() && !needs_net())
        net_drop();
    spin_unlock(&lock);
    atomic_signal_fence(memory_order_seq_cst);
    is_holder = false;
}

bool guards_is_holder(void)
{
    return is_holder;
}

bool guards_may_overlap(uint64_t start, uint64_t size)
{
    uint64_t version = hulls.version;
    for (size_t i = 0, count = guard_count; i < count; i++)
        if (start < hulls.ends[i] && hulls.starts[i] < start + size)
            return true;
    return version % 2 || version != hulls.version;
}

static void set_count(size_t count, size_t first_changed)
{
    hulls.version++;
    for (size_t i = first_changed; i < count; i++) {
        atomic_store_explicit(&hulls.starts[i], guards[i].area.start, memory_order_release);
        atomic_store_explicit(&hulls.ends[i], area_end(&guards[i].area), memory_order_release);
    }
    guard_count = count;
    hulls.version++;
}

static bool hulls_meet(const struct guard *guard, uint64_t start, uint64_t end)
{
    return guard->area.start < end && start < area_end(&guard->area);
}

/* Where guards share pages, those that forbid loads come last, and win. */
static bool protect_within(uint64_t start, uint64_t end)
{
    bool has_worked = true;
    for (int forbids_loads = 0; forbids_loads < 2; forbids_loads++)
        for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
            if (guard->is_protected && guard->forbids_loads == forbids_loads &&
                (forbids_loads || hulls_meet(guard, start, end)))
                has_worked &= protection_set(&guard->area, forbids_loads ? PROT_NONE : PROT_READ);
    return has_worked;
}

static bool shares_pages(const struct guard *guard)
{
    for (const struct guard *other = guards; other < guards + guard_count; other++)
        if (other != guard && other->is_protected &&
            hulls_meet(other, guard->area.start, area_end(&guard->area)))
            return true;
    return false;
}

static void open_pages(struct guard *guard)
{
    if (guard->is_protected) {
        protection_set(&guard->area, PROT_READ | PROT_WRITE);
        guards_openings++;
    }
    guard->is_protected = guard->is_sealed = false;
}

static bool is_watched_by_others(const struct guard *guard, struct watch watch)
{
    for (const struct guard *other = guards; other < guards + guard_count; other++)
        if (other != guard && (other->forbids_loads || !watch.sees_loads) &&
            area_meets(&other->area, watch.address, watch.size))
            return true;
    return false;
}

/* Leaves the guard in the table, without any effect. */
static void lower(struct guard *guard)
{
    bool was_protected = guard->is_protected;
    open_pages(guard);
    if (was_protected && shares_pages(guard))
        protect_within(guard->area.start, area_end(&guard->area));
    for (size_t slot = 0; slot < WATCHPOINTS; slot++) {
        struct watch watch = watchpoints_get(slot);
        if (watch.size && area_meets(&guard->area, watch.address, watch.size) &&
            !is_watched_by_others(guard, watch))
            watchpoints_set(slot, (struct watch){0});
    }
}

void guards_remove(struct guard *guard)
{
    lower(guard);
    size_t index = (size_t)(guard - guards), count = guard_count - 1;
    for (size_t i = index; i < count; i++) {
        guards[i] = guards[i + 1];
        /* Keeps this from becoming a memmove, which a program's ThreadSanitizer would see. */
        atomic_signal_fence(memory_order_seq_cst);
    }
    set_count(count, index);
}

static void append(const struct guard *guard)
{
    struct guard *oldest_unmapped = NULL;
    size_t unmapped = 0;
    for (size_t i = guard_count; i-- > 0;)
        if (guards[i].custody == TRACE_UNMAPPED && ++unmapped)
            oldest_unmapped = &guards[i];
    if (unmapped > MOST_UNMAPPED || (unmapped && guard_count == MOST_GUARDS)) {
        guard_count_unwatched(oldest_unmapped);
        guards_remove(oldest_unmapped);
    } else if (guard_count == MOST_GUARDS) {
        guard_count_gap(guards, FORMAT_TOO_MANY);
        guards_remove(guards);
    }
    guards[guard_count] = *guard;
    set_count(guard_count + 1, guard_count);
}

uint64_t guards_add(const struct guard *guard)
{
    struct guard added = *guard;
    added.serial = ++last_serial;
    results_remember(&added);
    append(&added);
    return added.serial;
}

static void append_piece(struct guard piece, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    piece.area = area_of_range(start, end - start);
    piece.escort = ESCORT_DUE;
    piece.is_armed = piece.is_sealed = piece.is_protected = false;
    append(&piece);
}

void guards_cut(uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < guard_count; i++) {
        if (guards[i].custody == TRACE_LENT || !hulls_meet(&guards[i], start, end))
            continue;
        struct guard whole = guards[i];
        guards_remove(&guards[i]);
        if (whole.area.size == whole.area.row_size && !whole.needs_change) {
            append_piece(whole, whole.area.start, start);
            append_piece(whole, end, area_end(&whole.area));
        }
        i = SIZE_MAX; /* the table has moved */
    }
}

static bool has_changed(const struct guard *guard)
{
    if (!guard->is_sealed || !guard->digest || guard->needs_change)
        return false;
    uint64_t digest = protection_digest(&guard->area, guard->is_protected);
    if (!digest || digest == guard->digest)
        return false;
    uint64_t size = area_end(&guard->area) - guard->area.start;
    guard_note_access(
        guard,
        (struct trace_access){.deed = TRACE_CHANGED, .address = guard->area.start, .size = size},
        0);
    return true;
}

void guards_end(uint64_t serial)
{
    int saved_errno = errno;
    guards_lock();
    for (size_t i = guard_count; i-- > 0;) {
        if (guards[i].serial == serial) {
            has_changed(&guards[i]);
            guards_remove(&guards[i]);
        }
    }
    guards_unlock();
    errno = saved_errno;
}

void guards_forget(uint64_t start, uint64_t size)
{
    if (is_holder || !guards_may_overlap(start, size))
        return;
    int saved_errno = errno;
    self_mute();
    guards_lock();
    for (size_t i = guard_count; i-- > 0;)
        if (hulls_meet(&guards[i], start, start + size))
            guards_remove(&guards[i]);
    guards_unlock();
    self_unmute();
    errno = saved_errno;
}

/* The driver may do as it likes with its own memory, and new frames change a stack. */
static bool can_be_hashed(const struct guard *guard)
{
    return options.guards & GUARD_HASHES && !guard->stack_thread &&
           guard->pages != PAGES_CONSTANT &&
           (guard->custody == TRACE_LENT || guard->custody == TRACE_READ_MAPPING);
}

void guard_seal(struct guard *guard, bool may_protect)
{
    guard->is_sealed = true;
    if (guard->needs_change && !results_have_changed(guard))
        return;
    guard->is_armed &= !guard->needs_change;
    guard->needs_change = false;
    guard->digest = can_be_hashed(guard) ? protection_digest(&guard->area, may_protect) : 0;
    guard->is_protected = may_protect;
    if (!may_protect)
        return;
    bool has_worked =
        shares_pages(guard)
            ? protect_within(guard->area.start, area_end(&guard->area))
            : protection_set(&guard->area, guard->forbids_loads ? PROT_NONE : PROT_READ);
    if (!has_worked)
        guard_count_gap(guard, FORMAT_NO_PROTECTION);
}

void guards_unseal(void)
{
    for (size_t i = guard_count; i-- > 0;)
        if (has_changed(&guards[i]))
            guards_remove(&guards[i]);
    for (size_t i = 0; i < guard_count; i++)
        open_pages(&guards[i]);
}

void guards_open_arrays(void)
{
    for (struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (!guard->is_wrapped || !guard->is_protected)
            continue;
        open_pages(guard);
        protect_within(guard->area.start, area_end(&guard->area));
    }
}

bool guards_open_page(uint64_t address)
{
    bool was_guarded = false;
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard_protects(guard, address))
            was_guarded |= protection_set(&guard->area, PROT_READ | PROT_WRITE);
    guards_openings += was_guarded;
    return was_guarded;
}

void guard_count_gap(struct guard *guard, enum format_unguarded cause)
{
    if (!(guard->counted & 1 << cause))
        file_count_unguarded(cause);
    guard->counted |= (uint8_t)(1 << cause);
}

void guard_count_unwatched(struct guard *guard)
{
    if (!guard->counted)
        guard_count_gap(guard, FORMAT_TOO_MANY);
}

void guard_note_access(const struct guard *guard, struct trace_access access, uint32_t stack)
{
    access.actor = guard->actor;
    access.enqueue_ns = guard->enqueue_ns;
    access.custody = guard->custody;
    record_note(&(struct trace_record){.kind = TRACE_ACCESS, .stack = stack, .access = access});
}

void guards_after_fork(void)
{
    for (size_t i = 0; i < guard_count; i++)
        open_pages(&guards[i]);
    guard_count = hulls.version = 0;
    watchpoints_after_fork();
    guards_unlock();
}
