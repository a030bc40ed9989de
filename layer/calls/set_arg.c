/* Sets are most of all calls, so they have two courses of their own. A timed set takes that of
 * call.h without the steps that cannot apply to it, and a habitual one (set_habits.h) takes hardly
 * any. Each is inlined whole, and its state stays in registers as long as no address of it leaves
 * this file's fast path. */
#include "calls/call.h"
#include "calls/set_habits.h"
#include "live/live.h"
#include "live/tenure.h"
#include "record/thread.h"
#include "stack/stack.h"
#include "sync/self.h"

#include <string.h>

struct set_call {
    struct encode_set entry;
    const struct entrance *entrance;
    const void *caller;
    struct live_kernel *kernel;
    bool is_short;
    struct log_stream *stream; /* that a short entry went to; NULL without a trace */
    cl_int status;
};

/* It has no pointer to its habit, which a fork within the call takes away. */
struct habitual_call {
    uint32_t index;
    struct value value;
    uint64_t ns, change;
    struct live_kernel *kernel;
    uint64_t tenure;
    uint8_t slot;
    bool is_entered;
    cl_int status;
};

static __attribute__((cold, noinline)) void write_full_entry(struct encode_set entry,
                                                             const char *name, bool overlapped)
{
    record_entry(&(struct trace_record){.kind = TRACE_SET_ARG,
                                        .function = name,
                                        .actor = entry.actor,
                                        .stack = entry.stack,
                                        .entry_ns = entry.ns,
                                        .overlapped = overlapped,
                                        .set_arg = entry.set},
                 entry.function);
}

static __attribute__((cold, noinline)) void write_full_return(struct trace_set_arg set,
                                                              cl_int status)
{
    bool value_came_late = set.value.size && set.size != sizeof(cl_mem);
    record_return(&(struct trace_record){.kind = TRACE_SET_ARG,
                                         .return_ns = this_thread.latest_ns,
                                         .status = status,
                                         .set_arg = set},
                  value_came_late ? FORMAT_RETURN_RESULTS : FORMAT_RETURN);
}

/* A whole stack is worth its cost only where a report may name the set. */
static uint32_t take_stack(const struct live_kernel *kernel, const void *return_address)
{
    bool may_be_reported = !kernel || kernel_is_shared(kernel, this_thread.id);
    return may_be_reported && record_is_on() ? stack_capture() : stack_of_caller(return_address);
}

static void begin_set(struct set_call *call, struct trace_set_arg set, const void *return_address)
{
    this_thread.in_call = true;
    const struct entrance *entrance = this_thread.entrance;
    uint32_t actor = thread_actor();
    observers_enter();
    if (force_is_on)
        force_before_set();
    const struct thread_clock *clock = self.clock;
    struct live_kernel *kernel = clock ? kernels_find(set.kernel) : NULL;
    uint32_t stack = take_stack(kernel, return_address);
    set_habits_catch_up();
    uint64_t ns = thread_stamp_at(stopwatch_now_roughly());
    bool overlapped =
        kernel && live_begin_use(kernel, actor, USER_CHANGING,
                                 (struct use){ns, entrance->name, stack, this_thread.id,
                                              clock->slot, (int32_t)set.index},
                                 clock);
    call->entry = (struct encode_set){ns, actor, entrance->function, stack, set};
    call->entrance = entrance;
    call->caller = return_address;
    call->kernel = kernel;
    call->status = CALL_UNWOUND;
    call->is_short = !overlapped && encode_fits_short_set(&set);
    call->stream = NULL;
    if (call->is_short)
        call->stream = record_short_set(&call->entry, entrance->name);
    else
        write_full_entry(call->entry, entrance->name, overlapped);
}

static __attribute__((noinline)) void learn_habit(struct set_call call, uint64_t tenure)
{
    set_habits_learn(&call.entry, call.entrance, call.caller, call.kernel, tenure);
}

/* A set never waits, and `overlapped` tells more of it than a second stamp would. */
static void end_set(struct set_call *call)
{
    bool succeeded = call->status == CL_SUCCESS;
    uint64_t tenure = 0;
    if (call->kernel && succeeded)
        tenure = live_end_set(call->kernel, call->entry.actor, &call->entry.set, self.clock);
    else if (call->kernel)
        live_end_use(call->kernel, call->entry.actor);
    if (call->is_short && succeeded && this_thread.latest_ns == call->entry.ns)
        record_short_set_done(call->stream, &call->entry.set);
    else
        write_full_return(call->entry.set, call->status);
    if (force_is_on)
        force_after_set();
    else if (tenure)
        learn_habit(*call, tenure);
    observers_leave(this_thread.latest_ns);
    this_thread.in_call = false;
}

/* `value` is what the program passed: a pointer to the bytes, or the SVM pointer itself. */
static cl_int call_driver(const struct entrance *entrance, const struct trace_set_arg *set,
                          const void *value)
{
    cl_kernel kernel = (cl_kernel)(uintptr_t)set->kernel;
    if (set->form == TRACE_ARG_POINTER)
        return ((__typeof__(on_set_arg_pointer) *)entrance->target)(kernel, set->index, value);
    return ((__typeof__(clSetKernelArg) *)entrance->target)(kernel, set->index, set->size, value);
}

static __attribute__((flatten, noinline)) cl_int timed_set(uint64_t kernel, cl_uint index,
                                                           enum trace_arg_form form, size_t size,
                                                           const void *value, const void *caller)
{
    const void *bytes = form == TRACE_ARG_POINTER ? &value : value;
    /* It may be a released handle, which must be on file before the driver crashes on it. */
    bool may_be_handle = form == TRACE_ARG_POINTER || (kernel && value && size == sizeof(cl_mem));
    struct set_call call __attribute__((cleanup(end_set)));
    begin_set(&call,
              (struct trace_set_arg){kernel, index, form, size, {bytes, may_be_handle ? size : 0}},
              caller);
    call.status = call_driver(call.entrance, &call.entry.set, value);
    if (call.status == CL_SUCCESS && bytes && size <= FORMAT_MAX_ITEMS)
        call.entry.set.value.size = size;
    return call.status;
}

/* The driver has taken this many bytes for the argument before, so it would read them too. */
static uint64_t load_value(const struct trace_set_arg *set, const void *value)
{
    uint64_t wide;
    uint32_t narrow;
    if (set->form != TRACE_ARG_VALUE)
        return word(value);
    if (set->size == sizeof wide)
        return *(uint64_t *)memcpy(&wide, value, sizeof wide);
    return *(uint32_t *)memcpy(&narrow, value, sizeof narrow);
}

/* Another thread may have come in, so the return gets a true time. */
static __attribute__((cold, noinline)) void end_eventful_set(struct live_kernel *kernel,
                                                             enum tenure_outcome outcome,
                                                             cl_int status, uint32_t index,
                                                             struct value value)
{
    struct trace_set_arg set = {
        .index = index, .form = value_form(value), .size = value_size(value)};
    set.value = (struct trace_bytes){&value.word, habit_value_size(set.form, set.size)};
    if (outcome == TENURE_ENDED_DURING && status == CL_SUCCESS)
        live_end_set(kernel, this_thread.actor, &set, self.clock);
    else if (outcome != TENURE_LASTS)
        live_end_use(kernel, this_thread.actor);
    thread_stamp();
    write_full_return(set, status);
}

static void end_habitual_set(struct habitual_call *call)
{
    bool succeeded = call->status == CL_SUCCESS;
    enum tenure_outcome outcome =
        tenure_end_set(call->kernel, call->tenure, succeeded ? &call->value : NULL, call->index);
    if (outcome != TENURE_LASTS || !succeeded || this_thread.latest_ns != call->ns) {
        if (!call->is_entered)
            record_habitual_entry(call->slot, call->change);
        end_eventful_set(call->kernel, outcome, call->status, call->index, call->value);
    } else if (call->is_entered) {
        record_habitual_success();
    } else {
        record_habitual_set(call->slot, (uint32_t)call->change);
    }
    this_thread.level = 0;
    observers_leave(this_thread.latest_ns);
    this_thread.in_call = false;
}

/* False, with nothing done, if the set must be timed after all. */
static bool begin_habitual_set(const struct known_set *habit)
{
    const struct thread_clock *clock = self.clock;
    /* What the thread has learnt from others is written before its next call, with a time. */
    return clock && !clock->has_news && record_takes_habitual_set() &&
           tenure_begin_set(habit->kernel, habit->tenure,
                            (struct use){this_thread.latest_ns + 1, habit->entrance->name,
                                         habit->stack, this_thread.id, clock->slot,
                                         (int32_t)habit->index});
}

static cl_int habitual_set(struct known_set *habit, struct trace_set_arg set, const void *value)
{
    this_thread.in_call = true;
    self_mute();
    this_thread.level = 1;
    uint64_t new_word = load_value(&set, value), change = new_word ^ habit->value.word;
    habit->value.word = new_word;
    struct habitual_call call __attribute__((cleanup(end_habitual_set))) = {
        .index = set.index,
        .value = {new_word, habit->value.layout},
        .ns = ++this_thread.latest_ns,
        .change = change,
        .kernel = habit->kernel,
        .tenure = habit->tenure,
        .slot = set_habits_slot(habit),
        .is_entered = change && set.size == sizeof(cl_mem), /* as in timed_set */
        .status = CALL_UNWOUND};
    if (call.is_entered)
        record_habitual_entry(call.slot, change);
    return call.status = call_driver(habit->entrance, &set, value);
}

static cl_int any_set(struct trace_set_arg set, const void *value, const void *caller)
{
    struct known_set *habit = set_habits_find(&set, caller);
    return habit && begin_habitual_set(habit)
               ? habitual_set(habit, set, value)
               : timed_set(set.kernel, set.index, set.form, set.size, value, caller);
}

__attribute__((flatten)) cl_int on_set_arg(cl_kernel kernel, cl_uint index, size_t size,
                                           const void *value)
{
    enum trace_arg_form form = value ? TRACE_ARG_VALUE : TRACE_ARG_NULL;
    return any_set((struct trace_set_arg){word(kernel), index, form, size, {0}}, value,
                   __builtin_return_address(0));
}

__attribute__((flatten)) cl_int on_set_arg_pointer(cl_kernel kernel, cl_uint index,
                                                   const void *pointer)
{
    return any_set(
        (struct trace_set_arg){word(kernel), index, TRACE_ARG_POINTER, sizeof pointer, {0}},
        pointer, __builtin_return_address(0));
}
