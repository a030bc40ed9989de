#include "loan/guard/escort.h"

#include "loan/guard/budget.h"
#include "loan/guard/callees.h"
#include "loan/guard/coverage.h"
#include "loan/guard/guards.h"
#include "loan/guard/machine.h"
#include "loan/guard/signals.h"
#include "record/options.h"
#include "sync/threads.h"

#include <dlfcn.h>
#include <errno.h>

/* Moving a watchpoint takes as long as this many steps. */
enum { STEPS_OF_A_MOVE = 3 };
/* Each trap puts the processor's state on the stack. */
enum { LEAST_ROOM = 64 << 10 };
/* On its way from a call to the dynamic linker, a thread pushes two words. */
enum { WORD = sizeof(uint64_t), LAZY_CALL_DEPTH = 2 * WORD };

static bool has_thread_sanitizer;

static _Thread_local struct {
    enum { IDLE, STEPPING, IN_CALL, BINDING, PAUSED } state;
    bool has_set_flag; /* a signal handler's context may hold it for longer than the state lasts */
    bool is_returning, is_leaving_linker;
    int64_t steps_left;
    uint64_t stack_start, stack_end;
    uint64_t call_slot; /* where the latest call has put its return address */
    uint64_t return_place;
    /* Where the last two jumps found their targets. A lazy call's first entry is the one that the
     * dynamic linker fills in. */
    uint64_t jump_entries[2];
    struct spare_watchpoint probe, return_watch;
} escort;

void escort_start(void)
{
    callees_start();
    /* Its own handler of signals takes locks, and a step may end inside them. */
    has_thread_sanitizer = dlsym(RTLD_DEFAULT, "__tsan_init");
    dlerror();
}

/* From here to escort_pause, the functions need the guards' lock. */

static bool needs_escort(const struct guard *guard)
{
    return guard->is_armed && guard->escort != ESCORT_OVER && !guard->needs_change &&
           !coverage_is_whole(guard);
}

static bool has_purpose(void)
{
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (needs_escort(guard))
            return true;
    return false;
}

static bool pay(int64_t steps)
{
    if (escort.steps_left < steps)
        return false;
    escort.steps_left -= steps;
    budget_pay_steps(steps);
    return true;
}

/* The first word of a range is the one that is most often used. */
static size_t least_useful_slot(void)
{
    size_t chosen = 0, least_use = SIZE_MAX;
    for (size_t slot = 0; slot < WATCHPOINTS; slot++) {
        size_t use = watchpoints_are_set_here(slot) ? 0 : SIZE_MAX - 1;
        for (size_t i = 0; i < guard_count; i++)
            use |= guards[i].area.start == watchpoints_get(slot).address;
        if (use <= least_use)
            chosen = slot, least_use = use;
    }
    return chosen;
}

static bool move(struct spare_watchpoint *spare, struct watch watch)
{
    if (watch_equals(spare->watch, watch))
        return true;
    return (!watch.size || pay(STEPS_OF_A_MOVE)) &&
           watchpoints_set_spare(spare, watch, least_useful_slot());
}

static void give_back_watchpoints(void)
{
    move(&escort.probe, (struct watch){0});
    move(&escort.return_watch, (struct watch){0});
    watchpoints_join();
}

static void stop(void)
{
    give_back_watchpoints();
    escort.state = IDLE;
    escort.steps_left = 0;
    coverage_check_reliance();
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->escort != ESCORT_DUE || needs_escort(guard))
            guard->escort = ESCORT_OVER;
    coverage_end_reliance();
}

/* The lowest of these bytes that a guard forbids, unless its page does. */
static struct watch first_guarded(uint64_t start, uint64_t size)
{
    struct watch lowest = {0};
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (guard->needs_change || !area_meets(&guard->area, start, size))
            continue;
        uint64_t byte = start;
        while (!area_meets(&guard->area, byte, 1))
            byte++;
        bool is_better = !lowest.size || byte < lowest.address ||
                         (byte == lowest.address && guard->forbids_loads);
        if (is_better && !guard_protects(guard, byte))
            lowest = (struct watch){byte, 1, guard->forbids_loads};
    }
    return lowest;
}

static bool watch_return(uint64_t slot)
{
    escort.state = IN_CALL;
    escort.call_slot = slot;
    escort.return_place = *(const uint64_t *)slot;
    return slot % WORD == 0 && move(&escort.return_watch, (struct watch){slot, WORD, true});
}

/* A function of the C library begins with the first byte that it is given. */
static bool let_call_run(const struct processor *processor, enum callee callee)
{
    static const size_t arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
    /* From main, for one. There is no way back into the program but by an OpenCL call. */
    if (escort.is_returning) {
        give_back_watchpoints();
        escort.state = IN_CALL;
        escort.call_slot = 0;
        return true;
    }
    struct watch given = {0};
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments && !given.size; i++)
        if (callee != CALLEE_LAYER)
            given = first_guarded(processor->registers[arguments[i]], 1);
    uint64_t top = processor->registers[RSP];
    if (!move(&escort.probe, given))
        return false;
    if (callee != CALLEE_LINKER || escort.call_slot == top)
        return watch_return(top);
    escort.state = BINDING;
    escort.call_slot = top + LAZY_CALL_DEPTH;
    return escort.jump_entries[0] && escort.jump_entries[0] % WORD == 0 &&
           move(&escort.return_watch, (struct watch){escort.jump_entries[0], WORD, false});
}

static bool prepare_step(const struct processor *processor)
{
    uint8_t code[LONGEST_INSTRUCTION] = {0};
    if (!machine_read_code(code, processor->place, sizeof code))
        return false;
    struct instruction next = instruction_decode(code, processor);
    escort.is_returning = next.kind == INSTRUCTION_RETURN;
    if (next.kind == INSTRUCTION_CALL)
        escort.call_slot = processor->registers[RSP] - WORD;
    if (next.kind == INSTRUCTION_JUMP) {
        escort.jump_entries[0] = escort.jump_entries[1];
        escort.jump_entries[1] = next.address;
    }
    struct watch target = first_guarded(next.address, next.reach);
    if (next.kind == INSTRUCTION_STRING)
        target = first_guarded(processor->registers[RDI], WORD);
    if (next.kind == INSTRUCTION_STRING && !target.size)
        target = first_guarded(processor->registers[RSI], WORD);
    if (next.slack)
        coverage_doubt(next.address > next.slack ? next.address - next.slack : 0,
                       next.reach + 2 * next.slack);
    escort.state = STEPPING;
    /* A fibre's stack may have no room for a trap. The dynamic linker only leaves its frame so. */
    bool may_leave_stack = next.kind == INSTRUCTION_STACK_SWITCH && !escort.is_leaving_linker;
    return next.kind != INSTRUCTION_SYSTEM && !may_leave_stack &&
           move(&escort.return_watch, (struct watch){0}) &&
           (!target.size || move(&escort.probe, target));
}

/* A stepping thread is nearly always in the layer's handler. A signal for the process would go to
 * one of the driver's threads instead, and the program's handler might jump from there. */
static bool is_safe(uint64_t top)
{
    return escort.stack_start + LEAST_ROOM < top && top < escort.stack_end &&
           !signals_may_interrupt();
}

static bool go_on(const struct processor *processor)
{
    if (!has_purpose() || !is_safe(processor->registers[RSP]) || !pay(1))
        return false;
    enum callee callee = callee_at(processor->place);
    escort.is_leaving_linker &= callee == CALLEE_LINKER;
    if (callee == CALLEE_STEPPED || escort.is_leaving_linker)
        return prepare_step(processor);
    return callee != CALLEE_UNRULY && let_call_run(processor, callee);
}

/* The dynamic linker has found the function of a lazy call, and has yet to go there. */
static bool go_on_to_function(const struct processor *processor)
{
    enum callee callee = callee_at(*(const uint64_t *)escort.jump_entries[0]);
    escort.is_leaving_linker = callee == CALLEE_STEPPED;
    if (escort.is_leaving_linker)
        return go_on(processor);
    return callee != CALLEE_UNRULY && watch_return(escort.call_slot);
}

/* The guards that are new join the escort, which has its steps afresh. */
static void take_on_guards(int64_t steps)
{
    for (struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (guard->escort != ESCORT_DUE || !needs_escort(guard))
            continue;
        coverage_rely_on_escort(guard);
        escort.steps_left = steps;
    }
}

void escort_pause(void)
{
    if (escort.state == IDLE)
        return;
    guards_lock();
    /* A signal handler has made this call, or has jumped out of the steps. */
    if (escort.state != IN_CALL)
        coverage_doubt_all();
    give_back_watchpoints();
    escort.state = PAUSED;
    guards_unlock();
}

void escort_resume(uint64_t stack_start, uint64_t stack_end, bool is_repeat)
{
    bool may_step =
        options.guards & GUARD_STEPS && !has_thread_sanitizer && !signals_may_interrupt();
    int64_t steps = may_step ? budget_offer_steps(is_repeat) : 0;
    if (escort.state == IDLE && !steps)
        return;
    guards_lock();
    bool is_wanted = has_purpose();
    guards_unlock();
    if (!is_wanted && escort.state == IDLE)
        return;
    struct walk walk = {.limit = 1};
    if (is_wanted)
        unwind_stack(&walk);
    escort.is_leaving_linker = false;
    escort.stack_start = stack_start;
    escort.stack_end = stack_end;
    guards_lock();
    coverage_check_reliance();
    /* The call has come from code that ran freely. */
    if (is_wanted && escort.state == PAUSED && escort.call_slot != walk.first_sp - WORD)
        coverage_doubt_all();
    if (is_wanted && steps)
        take_on_guards(steps);
    if (!is_safe(walk.first_sp) || threads_self_blocks(SIGTRAP) ||
        !watch_return(walk.first_sp - WORD))
        stop();
    guards_unlock();
}

void escort_end(void)
{
    if (escort.state == IDLE || guards_is_holder())
        return;
    int saved_errno = errno;
    self_mute();
    guards_lock();
    stop();
    guards_unlock();
    self_unmute();
    errno = saved_errno;
}

bool escort_claims(const siginfo_t *info)
{
    return info->si_code == TRAP_TRACE ? escort.has_set_flag
                                       : watchpoints_slot_of(info) == SPARE_WATCHPOINT;
}

struct watch escort_take_hit(void)
{
    return watchpoints_spare_was_hit(&escort.probe) ? escort.probe.watch : (struct watch){0};
}

void escort_follow(void *context)
{
    struct processor processor = machine_processor(context);
    uint64_t top = processor.registers[RSP];
    bool is_step = escort.has_set_flag && machine_is_stepping(context);
    /* An unwinder reads the return address too, but from deeper down. */
    bool is_back = escort.state == IN_CALL && top > escort.call_slot &&
                   watchpoints_spare_was_hit(&escort.return_watch);
    bool is_bound = escort.state == BINDING && watchpoints_spare_was_hit(&escort.return_watch);
    if (!is_step && !is_back && !is_bound)
        return;
    bool has_returned = is_back && top == escort.call_slot + WORD &&
                        processor.place == escort.return_place && !machine_is_stepping(context);
    if (has_returned)
        escort.is_returning = true;
    bool is_on_course = has_returned || (is_step && escort.state == STEPPING);
    guards_lock();
    if (!(is_bound ? go_on_to_function(&processor) : is_on_course && go_on(&processor)))
        stop();
    guards_unlock();
    if (is_step || has_returned || is_bound)
        machine_set_stepping(context, escort.has_set_flag = escort.state == STEPPING);
}

/* Neither the watchpoints nor their mappings pass to a child. */
void escort_after_fork(void)
{
    escort.state = IDLE;
    coverage_end_reliance();
    escort.probe = escort.return_watch = (struct spare_watchpoint){0};
}
