#include "calls/submit.h"

#include "calls/shapes.h"
#include "objects/kernels.h"

#include <string.h>

/* Enough for a launch, which is spared the copying of the rest. */
enum { FEW_OPERANDS = 6 };

/* As in signature_forward, a function can be given more than it takes. */
static inline uint64_t call_driver(const struct call *call, const uint64_t *words, size_t count)
{
    uint64_t (*function)(uint64_t, ...) = call->entrance->target;
    if (count <= FEW_OPERANDS)
        return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                        words[7], words[8], words[9]);
    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
                    words[8], words[9], words[10], words[11], words[12], words[13], words[14]);
}

static __attribute__((cold, noinline)) void grow_wait_list(struct call *call)
{
    struct submission *submission = &call->submission;
    size_t own = submission->drops_own_waits ? 0 : submission->wait_count;
    size_t added = submission->added_wait_count;
    cl_event *waits = call_allocate(call, (own + added) * sizeof(cl_event));
    if (!waits)
        return;
    memcpy(waits, submission->added_waits, added * sizeof(cl_event));
    if (own)
        memcpy(waits + added, submission->waits, own * sizeof(cl_event));
    submission->waits = waits;
    submission->wait_count = (cl_uint)(own + added);
}

/* A blocking map can give a pointer and still report that a command before it failed. */
static cl_int status_of_map(struct call *call, uint64_t pointer)
{
    cl_int status = *call->errcode || pointer ? *call->errcode : CL_MAP_FAILURE;
    if (status == CL_SUCCESS)
        call->record.enqueue.mapped_pointer = pointer;
    return status;
}

/* A kernel can crash the program before its call has returned. */
static void describe_launch_early(struct call *call)
{
    const struct launch_sizes *sizes = &call->submission.sizes;
    if (call->record.enqueue.queue && kernels_find(call->record.enqueue.object) &&
        sizes->dimensions <= 3)
        call->record.enqueue.geometry = launch_geometry(sizes);
}

static inline void describe_success(struct call *call, const cl_event *event)
{
    struct submission *submission = &call->submission;
    if (event)
        submission->event = *event;
    if (submission->program_event)
        call->record.enqueue.event = word(submission->event);
    if (call->record.enqueue.command == TRACE_LAUNCH)
        call->record.enqueue.geometry = launch_geometry(&submission->sizes);
    call->ending = FORMAT_RETURN_RESULTS;
    if (call->shape)
        shape_describe_after(call, call->shape);
}

uint64_t submit(struct call *call, uint64_t words[SUBMIT_MOST_WORDS], size_t operand_count)
{
    struct submission *submission = &call->submission;
    if (call->shape)
        shape_describe_before(call, call->shape);
    if (capture_is_on && call->record.enqueue.command == TRACE_LAUNCH)
        describe_launch_early(call);
    call_enter(call);
    observers_before_submit(&call->observed, &call->record, submission);

    if (submission->detour)
        words[0] = word(submission->detour);
    if (submission->added_wait_count)
        grow_wait_list(call);
    cl_event hidden_event = NULL, *event = submission->program_event;
    if (!event && submission->wants_event && submission->gives_event)
        event = &hidden_event;
    uint64_t *tail = &words[operand_count];
    if (submission->takes_waits) {
        *tail++ = submission->wait_count;
        *tail++ = word(submission->waits);
    }
    *tail++ = word(event);
    *tail = word(call->errcode);

    uint64_t result = call_driver(call, words, operand_count);
    cl_int status = call->errcode ? status_of_map(call, result) : (cl_int)result;
    if (call_status(call, status) == CL_SUCCESS)
        describe_success(call, event);
    return result;
}
