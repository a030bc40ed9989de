#include "loan/guard/claims.h"

#include "loan/guard/accesses.h"
#include "loan/guard/coverage.h"
#include "loan/guard/escort.h"
#include "loan/guard/harmless.h"
#include "loan/guard/hits.h"
#include "loan/guard/machine.h"
#include "loan/guard/signals.h"
#include "stack/modules.h"
#include "sync/threads.h"

/* A kernel that runs on the caller's thread could otherwise trap at each work-item. */
enum { MOST_IGNORED_TRAPS = 16 };
/* The net makes each system call a few microseconds slower. */
enum { MOST_PASSED_CALLS = 1000 };

/* The driver is making the access, or the layer itself, so the seal was up too soon. */
static void give_way(uint64_t address)
{
    if (guards_is_holder()) {
        guards_open_page(address);
        return;
    }
    guards_lock();
    for (size_t i = guard_count; i-- > 0;) {
        if (guard_protects(&guards[i], address)) {
            guard_count_gap(&guards[i], FORMAT_NO_PROTECTION);
            guards_remove(&guards[i]);
        }
    }
    guards_unlock();
}

/* Another thread may have opened the page since the fault, so the access is tried again after any
 * opening. A fault of the program's own comes back at once, and is then passed on. */
static bool claim_fault(const siginfo_t *info, const void *context)
{
    static _Thread_local uint64_t openings_seen;
    uint64_t address = (uintptr_t)info->si_addr;
    bool is_guarded = info->si_code > 0 && guards_may_overlap(address, 1);
    if (is_guarded && self.muted)
        give_way(address);
    else if (is_guarded)
        accesses_catch((struct trace_access){.deed = machine_fault_is_store(context) ? TRACE_STORED
                                                                                     : TRACE_LOADED,
                                             .address = address,
                                             .size = 1},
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

static void count_unwatched(struct watch watch)
{
    for (size_t i = 0; i < guard_count; i++)
        if (area_meets(&guards[i].area, watch.address, watch.size))
            guard_count_unwatched(&guards[i]);
}

static void ignore_trap(size_t slot, struct watch watch)
{
    static struct {
        struct watch watch;
        unsigned count;
    } ignored[WATCHPOINTS];
    guards_lock();
    ignored[slot].count = watch_equals(ignored[slot].watch, watch) ? ignored[slot].count + 1 : 1;
    ignored[slot].watch = watch;
    if (ignored[slot].count > MOST_IGNORED_TRAPS && watch_equals(watchpoints_get(slot), watch)) {
        ignored[slot].count = 0;
        count_unwatched(watch);
        watchpoints_set(slot, (struct watch){0});
        for (size_t i = 0; i < guard_count; i++)
            guards[i].is_armed &= !area_meets(&guards[i].area, watch.address, watch.size);
    }
    guards_unlock();
}

/* Only for a result does it matter that a use is a load, even if a store follows. */
static enum trace_deed deed_of_use(struct watch watch)
{
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->custody != TRACE_DEVICE_RESULT &&
            area_meets(&guard->area, watch.address, watch.size))
            return TRACE_TOUCHED;
    return TRACE_LOADED;
}

/* For a hit of the program's. False if it proves nothing. */
static bool catch_hit(const void *context, struct watch watch, bool was_given)
{
    enum hit hit = may_serve_driver() ? HIT_UNCLEAR : hits_examine(context, watch, was_given);
    guards_lock();
    enum trace_deed deed = hit == HIT_STORE ? TRACE_STORED : deed_of_use(watch);
    if (hit == HIT_UNCLEAR)
        count_unwatched(watch);
    guards_unlock();
    if (hit != HIT_UNCLEAR)
        accesses_catch(
            (struct trace_access){.deed = deed, .address = watch.address, .size = watch.size},
            WALK_FROM_TRAP);
    return hit != HIT_UNCLEAR;
}

static void take_trap(size_t slot, const siginfo_t *info, const void *context, bool is_programs)
{
    guards_lock();
    bool is_current = watchpoints_slot_of(info) == (int)slot;
    struct watch watch = is_current ? watchpoints_get(slot) : (struct watch){0};
    guards_unlock();
    if (watch.size && !(is_programs && catch_hit(context, watch, false)))
        ignore_trap(slot, watch);
}

static bool claim_trap(const siginfo_t *info, void *context)
{
    int slot = escort_claims(info) ? SPARE_WATCHPOINT : watchpoints_slot_of(info);
    /* The place of a hit that comes late is lost. */
    if (slot == STALE_WATCHPOINT)
        escort_take_hit();
    if (slot < 0 || slot == STALE_WATCHPOINT || guards_is_holder())
        return slot >= 0;
    bool is_programs = !self.muted;
    self_mute();
    struct watch probed = escort_take_hit();
    if (is_programs && probed.size)
        catch_hit(context, probed, !machine_is_stepping(context));
    if (slot < WATCHPOINTS)
        take_trap((size_t)slot, info, context, is_programs);
    if (is_programs)
        escort_follow(context);
    self_unmute();
    return true;
}

/* Inside an OpenCL call the trace may be locked, and the call's end counts what is unwatched. */
static void end_net(void)
{
    if (guards_is_holder()) {
        net_drop();
        guards_open_arrays();
        return;
    }
    bool is_programs = !self.muted;
    self_mute();
    guards_lock();
    net_drop();
    guards_open_arrays();
    if (is_programs)
        coverage_review();
    guards_unlock();
    self_unmute();
}

static bool claim_system_call(const siginfo_t *info, void *context)
{
    static _Thread_local unsigned passed;
    struct system_call call;
    if (!net_has_caught(info, context, &call))
        return false;
    passed += !self.muted;
    if (net_is_up() && passed <= MOST_PASSED_CALLS && harmless_call(&call, self.muted)) {
        net_let_through(context);
    } else {
        passed = 0;
        net_repeat(context);
        end_net();
    }
    return true;
}

/* The program's own handler may use an array while the signal is blocked. */
static bool claim(const siginfo_t *info, void *context)
{
    bool is_claimed = info->si_signo == SIGSEGV   ? claim_fault(info, context)
                      : info->si_signo == SIGTRAP ? claim_trap(info, context)
                                                  : claim_system_call(info, context);
    if (is_claimed)
        net_let_handler_return(context);
    else if (net_is_up())
        end_net();
    return is_claimed;
}

void claims_start(void)
{
    hits_start();
    escort_start();
    signals_start(claim);
}
