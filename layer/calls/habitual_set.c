/* Sets are most of all calls, and most of them repeat a habit. Each entrance is inlined whole, and
 * its state stays in registers as long as no address of it leaves the fast path. */
#include "calls/set_arg.h"
#include "calls/set_habits.h"
#include "live/live.h"
#include "live/tenure.h"
#include "record/thread.h"
#include "sync/self.h"

#include <string.h>

struct habitual_set {
    const struct known_set *habit;
    uint64_t ns, change;
    cl_int status;
};

/* The driver has taken this many bytes for the argument before, so it would read them too. */
static uint64_t load_value(const void *value, size_t size, enum trace_arg_form form)
{
    uint64_t wide;
    uint32_t narrow;
    if (form != TRACE_ARG_VALUE)
        return word(value);
    if (size == sizeof wide)
        return *(uint64_t *)memcpy(&wide, value, sizeof wide);
    return *(uint32_t *)memcpy(&narrow, value, sizeof narrow);
}

/* A new value may be a released handle, which must be on file before the driver crashes on it. */
static bool is_entered_early(const struct known_set *habit, uint64_t change)
{
    return change && value_size(habit->value) == sizeof(cl_mem);
}

/* Another thread may have come in, so the return gets a true time. */
static __attribute__((cold, noinline)) void end_eventfully(const struct known_set *habit,
                                                           uint64_t change, cl_int status,
                                                           enum tenure_outcome outcome)
{
    struct trace_set_arg set = {
        .index = habit->index, .form = value_form(habit->value), .size = value_size(habit->value)};
    set.value = (struct trace_bytes){&habit->value.word, habit_value_size(set.form, set.size)};
    if (outcome == TENURE_ENDED_DURING && status == CL_SUCCESS)
        live_end_set(habit->kernel, this_thread.actor, &set, self.clock);
    else if (outcome != TENURE_LASTS)
        live_end_use(habit->kernel, this_thread.actor);
    if (!is_entered_early(habit, change))
        record_habitual_entry(habit->slot, change);
    record_return(
        &(struct trace_record){TRACE_SET_ARG, .return_ns = thread_stamp(), .status = status},
        FORMAT_RETURN);
}

static void end_set(struct habitual_set *call)
{
    const struct known_set *habit = call->habit;
    bool succeeded = call->status == CL_SUCCESS;
    enum tenure_outcome outcome = tenure_end_set(habit->kernel, habit->tenure, habit->index,
                                                 succeeded ? &habit->value : NULL);
    if (outcome != TENURE_LASTS || !succeeded || this_thread.latest_ns != call->ns)
        end_eventfully(habit, call->change, call->status, outcome);
    else if (is_entered_early(habit, call->change))
        record_habitual_success();
    else
        record_habitual_set(habit->slot, (uint32_t)call->change);
    this_thread.level = 0;
    observers_leave(this_thread.latest_ns);
    this_thread.in_call = false;
}

/* False, with nothing done, if the set must be timed after all. */
static bool begin_set(const struct known_set *habit)
{
    /* What the thread has learnt from others is written before its next call, with a time. */
    return self.clock && !self.clock->has_news && record_takes_habitual_set() &&
           tenure_begin_set(habit->kernel, habit->tenure, habit->index, this_thread.latest_ns + 1,
                            habit->entrance->name, habit->stack);
}

static cl_int any_set(cl_kernel kernel, cl_uint index, size_t size, const void *value,
                      enum trace_arg_form form, const void *caller)
{
    struct known_set *habit =
        set_habits_find(&(struct trace_set_arg){word(kernel), index, form, size, {0}}, caller);
    if (__builtin_expect(!habit || !begin_set(habit), false))
        return set_arg_timed(kernel, index, size, value, form, caller);
    this_thread.in_call = true;
    this_thread.level = 1;
    self_mute();
    struct habitual_set call __attribute__((cleanup(end_set))) = {
        habit, ++this_thread.latest_ns, load_value(value, size, form) ^ habit->value.word,
        CALL_UNWOUND};
    habit->value.word ^= call.change;
    if (is_entered_early(habit, call.change))
        record_habitual_entry(habit->slot, call.change);
    return call.status = set_arg_forward(habit->entrance, kernel, index, size, value, form);
}

__attribute__((flatten)) cl_int on_set_arg(cl_kernel kernel, cl_uint index, size_t size,
                                           const void *value)
{
    return any_set(kernel, index, size, value, value ? TRACE_ARG_VALUE : TRACE_ARG_NULL,
                   __builtin_return_address(0));
}

__attribute__((flatten)) cl_int on_set_arg_pointer(cl_kernel kernel, cl_uint index,
                                                   const void *pointer)
{
    return any_set(kernel, index, sizeof pointer, pointer, TRACE_ARG_POINTER,
                   __builtin_return_address(0));
}
