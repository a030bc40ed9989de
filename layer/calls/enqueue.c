#include "calls/enqueue.h"

#include "calls/repeats.h"

void enqueue_describe(struct call *call, enum trace_command command, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *waits)
{
    struct trace_enqueue *enqueue = &call->record.enqueue;
    enqueue->command = command;
    enqueue->queue = word(queue);
    enqueue->regions = call->regions;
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

cl_int enqueue_done(struct call *call, const cl_event *event, cl_int status)
{
    if (status == CL_SUCCESS) {
        call->record.enqueue.event = event ? word(*event) : 0;
        if (call->ending == FORMAT_RETURN)
            call->ending = FORMAT_RETURN_RESULTS;
    }
    return call_status(call, status);
}

void *enqueue_mapped(struct call *call, const cl_event *event, void *pointer, size_t size)
{
    /* A blocking map can give a pointer and still report that a command before it failed. */
    cl_int status = *call->errcode;
    if (enqueue_done(call, event, status || pointer ? status : CL_MAP_FAILURE) == CL_SUCCESS) {
        call->record.enqueue.mapped_pointer = word(pointer);
        call->record.enqueue.mapped_size = size;
    }
    return pointer;
}

void enqueue_set_geometry(struct call *call, cl_uint dimensions, const size_t *offset,
                          const size_t *global, const size_t *local)
{
    struct trace_geometry *geometry = &call->record.enqueue.geometry;
    geometry->dimensions = dimensions < 3 ? dimensions : 3;
    for (cl_uint axis = 0; axis < geometry->dimensions; axis++) {
        geometry->offset[axis] = offset ? offset[axis] : 0;
        geometry->global[axis] = global ? global[axis] : 0;
        geometry->local[axis] = local ? local[axis] : 0;
    }
}
