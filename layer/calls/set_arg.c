#include "calls/set_arg.h"

#include "calls/set_habits.h"
#include "live/live.h"
#include "record/thread.h"
#include "stack/stack.h"
#include "sync/self.h"

struct set_call {
    struct encode_set entry;
    const struct entrance *entrance;
    const void *caller;
    struct live_kernel *kernel;
    bool is_short;
    struct log_stream *stream; /* that a short entry went to; NULL without a trace */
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

/* Inlined whole. Its state stays in registers as long as no address of it leaves the fast path. */
__attribute__((flatten, noinline)) cl_int set_arg_timed(cl_kernel kernel, cl_uint index,
                                                        size_t size, const void *value,
                                                        enum trace_arg_form form,
                                                        const void *caller)
{
    const void *bytes = form == TRACE_ARG_POINTER ? &value : value;
    /* It may be a released handle, which must be on file before the driver crashes on it. */
    bool may_be_handle = form == TRACE_ARG_POINTER || (kernel && value && size == sizeof(cl_mem));
    struct set_call call __attribute__((cleanup(end_set)));
    begin_set(
        &call,
        (struct trace_set_arg){word(kernel), index, form, size, {bytes, may_be_handle ? size : 0}},
        caller);
    call.status = set_arg_forward(call.entrance, kernel, index, size, value, form);
    if (call.status == CL_SUCCESS && bytes && size <= FORMAT_MAX_ITEMS)
        call.entry.set.value.size = size;
    return call.status;
}
