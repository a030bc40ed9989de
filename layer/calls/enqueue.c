#include "calls/enqueue.h"

#include "calls/repeats.h"

void enqueue_describe(struct call *call, enum trace_command command, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    struct trace_enqueue *enqueue = &call->record.enqueue;
    enqueue->command = command;
    enqueue->queue = word(queue);
    enqueue->regions = call->regions;
    call->errcode = NULL;
    call->shape = NULL;
    struct submission *submission = &call->submission;
    submission->wait_count = wait_count;
    submission->waits = waits;
    submission->program_event = event;
    submission->takes_waits = submission->gives_event = true;
    submission->wants_event = submission->drops_own_waits = false;
    submission->added_wait_count = 0;
    submission->detour = NULL;
    submission->event = NULL;
    /* A copy, because programs let the new event overwrite the one that it waits for. */
    if (wait_count)
        enqueue->waits = call_copy_words(call, waits, wait_count);
    /* Here and at the return: a blocking call may need another thread's flush to get on. */
    repeats_invalidate(word(queue));
}

static struct trace_region range(enum trace_space space, enum access access, uint64_t base,
                                 size_t offset, size_t size)
{
    return (struct trace_region){.space = space,
                                 .writes = access == WRITES,
                                 .base = base,
                                 .origin = {offset},
                                 .extent = {size, 1, 1}};
}

void enqueue_add_buffer(struct call *call, enum access access, cl_mem buffer, size_t offset,
                        size_t size)
{
    call->regions[call->record.enqueue.region_count++] =
        range(TRACE_IN_BUFFER, access, word(buffer), offset, size);
}

void enqueue_add_pointer(struct call *call, enum access access, const void *pointer, size_t size)
{
    call->regions[call->record.enqueue.region_count++] =
        range(TRACE_IN_POINTER, access, word(pointer), 0, size);
}

struct trace_region *enqueue_set_objects(struct call *call, enum access access, const void *list,
                                         size_t count)
{
    struct trace_words objects = call_copy_words(call, list, count);
    struct trace_region *regions = call_allocate(call, objects.count * sizeof *regions);
    call->record.enqueue.regions = regions;
    call->record.enqueue.region_count = regions ? objects.count : 0;
    for (size_t i = 0; i < call->record.enqueue.region_count; i++)
        regions[i] = range(TRACE_IN_OBJECT, access, objects.items[i], 0, 1);
    return regions;
}
