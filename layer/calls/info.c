/* clGet*Info on an object: polls, and the queries that hand out handles or binaries. */
#include "calls/query.h"
#include "calls/repeats.h"
#include "calls/signature.h"

#include <string.h>

#ifndef CL_COMMAND_BUFFER_CONTEXT_KHR
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#endif

#ifndef CL_MEM_DEVICE_ADDRESS_EXT
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#endif

/* TRACE_OBJECT_COUNT if the answer is no handle. No two getters share a parameter's number. */
static enum trace_object type_of_answer(cl_uint parameter)
{
    switch (parameter) {
    case CL_QUEUE_CONTEXT:
    case CL_MEM_CONTEXT:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_KERNEL_CONTEXT:
    case CL_EVENT_CONTEXT:
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
    case CL_SEMAPHORE_CONTEXT_KHR:
        return TRACE_OBJECT_CONTEXT;
    case CL_QUEUE_DEVICE_DEFAULT:
    case CL_EVENT_COMMAND_QUEUE:
    case CL_COMMAND_BUFFER_QUEUES_KHR:
        return TRACE_OBJECT_QUEUE;
    case CL_MEM_ASSOCIATED_MEMOBJECT:
    case CL_IMAGE_BUFFER:
        return TRACE_OBJECT_MEMORY;
    case CL_MEM_DEVICE_ADDRESS_EXT:
        return TRACE_OBJECT_ALLOCATION;
    case CL_KERNEL_PROGRAM:
        return TRACE_OBJECT_PROGRAM;
    default:
        return TRACE_OBJECT_COUNT;
    }
}

static void describe_question(struct call *call, const uint64_t *arguments)
{
    struct trace_record *record = &call->record;
    struct trace_handle holder = {signature_type(*call->entrance->signature), arguments[0]};
    cl_uint parameter = (cl_uint)arguments[1];
    enum function function = call->entrance->function;
    bool wants_value = arguments[3] != 0;
    if (wants_value && function == FUNCTION_clGetEventInfo &&
        parameter == CL_EVENT_COMMAND_EXECUTION_STATUS) {
        record->kind = TRACE_POLL;
        record->event_status = (struct trace_event_status){holder.address, CL_QUEUED};
    } else if (wants_value && function == FUNCTION_clGetProgramInfo &&
               parameter == CL_PROGRAM_BINARIES) {
        record->kind = TRACE_QUERY_BINARIES;
        record->query_binaries.program = holder.address;
    } else if (wants_value && type_of_answer(parameter) != TRACE_OBJECT_COUNT) {
        record->kind = TRACE_QUERY_HANDLES;
        record->query_handles = (struct trace_query_handles){
            .holder = holder, .parameter = parameter, .type = type_of_answer(parameter)};
    } else {
        signature_describe(call, arguments);
    }
}

static void describe_binaries(struct call *call, const void *const *binaries, size_t count)
{
    struct trace_query_binaries *record = &call->record.query_binaries;
    struct trace_words sizes =
        query_words(call, GETTER(clGetProgramInfo), record->program, CL_PROGRAM_BINARY_SIZES);
    struct trace_words devices =
        query_words(call, GETTER(clGetProgramInfo), record->program, CL_PROGRAM_DEVICES);
    count = count < sizes.count ? count : sizes.count;
    record->hashes = call_hash_binaries(call, binaries, sizes.items, count);
    uint64_t *hashed = (uint64_t *)devices.items;
    record->devices = (struct trace_words){hashed, 0};
    for (size_t i = 0; i < count && i < devices.count; i++)
        if (binaries[i] && sizes.items[i])
            hashed[record->devices.count++] = devices.items[i];
}

/* Gives what tells this answer from another. */
static int64_t describe_answer(struct call *call, const void *value, size_t size)
{
    struct trace_record *record = &call->record;
    if (record->kind == TRACE_POLL) {
        memcpy(&record->event_status.status, value, sizeof record->event_status.status);
        call->ending = FORMAT_RETURN_RESULTS;
        return record->event_status.status;
    }
    if (record->kind == TRACE_QUERY_HANDLES) {
        record->query_handles.handles = call_copy_words(call, value, size / sizeof(void *));
        call_restate(call);
    } else if (record->kind == TRACE_QUERY_BINARIES && record_is_on()) {
        describe_binaries(call, value, size / sizeof(void *));
        call_restate(call);
    }
    return 0;
}

cl_int on_get_info(void *object, cl_uint parameter, size_t capacity, void *value, size_t *size)
{
    CALL(TRACE_OTHER);
    describe_question(
        &call, (const uint64_t[]){word(object), parameter, capacity, word(value), word(size)});
    bool may_repeat = *call.entrance->signature == 'E' && parameter;
    struct repeat repeat = {0};
    if (may_repeat)
        repeat = repeats_look_up(word(object), value ? parameter : ~parameter);
    if (!repeats_is_spent(&repeat))
        call_enter(&call);

    size_t own_size = 0;
    size_t *answer_size = size || call.record.kind == TRACE_OTHER ? size : &own_size;
    cl_int status = NEXT(on_get_info)(object, parameter, capacity, value, answer_size);
    int64_t result = (int64_t)status * (INT64_C(1) << 32);
    if (status == CL_SUCCESS && call.record.kind != TRACE_OTHER)
        result = describe_answer(&call, value, *answer_size < capacity ? *answer_size : capacity);
    if (may_repeat && repeats_count(&repeat, result) && !call.is_entered)
        call_enter(&call);
    return call_status(&call, status);
}
