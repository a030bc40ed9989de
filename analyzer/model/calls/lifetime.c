#include "model/calls/lifetime.h"

#include "model/calls/command_buffer.h"
#include "model/calls/wait.h"
#include "model/commands/lane.h"
#include "model/commands/last_use.h"
#include "model/commands/semaphore.h"
#include "model/objects/program.h"
#include "model/state/opencl.h"

void lifetime_enter_create(struct model *model, const struct trace_create *record)
{
    model_use(model, TRACE_OBJECT_CONTEXT, record->context);
    if (record->object.type == TRACE_OBJECT_MEMORY)
        model_use(model, TRACE_OBJECT_MEMORY, record->memory.parent);
    if (record->object.type == TRACE_OBJECT_COMMAND_BUFFER)
        for (size_t i = 0; i < record->queues.count; i++)
            model_use(model, TRACE_OBJECT_QUEUE, record->queues.items[i]);
    if (record->object.type != TRACE_OBJECT_KERNEL)
        return;
    if (!record->kernel.original)
        model_use(model, TRACE_OBJECT_PROGRAM, record->kernel.program);
    struct object *original = model_use(model, TRACE_OBJECT_KERNEL, record->kernel.original);
    if (original && model->record->status == 0) {
        object_share(original);
        call_open(model)->source = original;
        model_notify(model, NOTICE_KERNEL_CALL, original);
    }
}

static void *create(struct model *model, const struct object_class *class,
                    struct trace_handle handle)
{
    return objects_create(&model->objects, class, handle, site_of(model->record));
}

static void create_queue(struct model *model, const struct trace_create *record)
{
    /* Asking for the default device queue again retains the one that exists. */
    struct object *existing = objects_find(&model->objects, record->object);
    if (record->queue.properties & CL_QUEUE_ON_DEVICE_DEFAULT && existing && existing->retained) {
        objects_retain(&model->objects, existing);
        return;
    }
    struct queue *queue = create(model, &queue_class, record->object);
    struct device *device = device_find(model, record->queue.device);
    if (device)
        device->has_queue = true;
    queue->device = device;
    queue->context = record->context;
    queue->is_synchronous = record->queue.properties & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL;
    queue->is_out_of_order = record->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static void create_event(struct model *model, const struct trace_create *record)
{
    struct event_object *handle = create(model, &event_object_class, record->object);
    handle->event = event_new(record->is_user_event ? EVENT_USER : EVENT_JOIN);
    if (record->is_user_event) {
        object_share(&handle->object);
        handle->event->owner = &handle->object;
    } else {
        order_doubt(&handle->event->order, model->now, "a wait names a fence of another API");
        event_seal(model, handle->event);
    }
}

void lifetime_return_create(struct model *model, const struct trace_create *record,
                            const struct call *call)
{
    if (!record->object.address)
        return;
    switch (record->object.type) {
    case TRACE_OBJECT_QUEUE:
        create_queue(model, record);
        break;
    case TRACE_OBJECT_MEMORY:
    case TRACE_OBJECT_ALLOCATION:
        memory_create(model, record);
        break;
    case TRACE_OBJECT_PROGRAM:
        program_create(model, record);
        break;
    case TRACE_OBJECT_KERNEL:
        kernel_object_create(model, record, call ? (struct kernel_object *)call->source : NULL);
        break;
    case TRACE_OBJECT_EVENT:
        create_event(model, record);
        break;
    case TRACE_OBJECT_COMMAND_BUFFER:
        command_buffer_create(model, record);
        break;
    case TRACE_OBJECT_SEMAPHORE:
        create(model, &semaphore_class, record->object);
        break;
    default:
        create(model, &plain_object_class, record->object);
    }
}

struct queue *lifetime_use_queue(struct model *model, uint64_t address)
{
    struct queue *queue = model_use(model, TRACE_OBJECT_QUEUE, address);
    if (queue || !address || model->record->status != 0 || model->record->return_ns == TRACE_NEVER)
        return queue;
    model->gaps[MODEL_GAP_QUEUE]++;
    model_go_blind(model, model->now, "a queue was created where clrace could not see it");
    queue = create(model, &queue_class, (struct trace_handle){TRACE_OBJECT_QUEUE, address});
    queue->object.has_many_holders = queue->object.is_adopted = true;
    return queue;
}

void lifetime_retain(struct model *model, struct trace_handle handle)
{
    struct object *object = model_use(model, handle.type, handle.address);
    if (!object || model->record->status != 0)
        return;
    if (object->retained == 0 && object_is_memory(object))
        memory_note_revived((struct memory *)object);
    objects_retain(&model->objects, object);
}

/* A pending one is kept, so that a wait on its stale handle is not taken for a race as well. */
static void release_event(struct event_object *handle)
{
    const struct command *command = handle->event ? handle->event->command : NULL;
    if (!handle->object.callbacks && !object_is_valid(&handle->object) &&
        (!command || command_has_ended(command)))
        event_store(&handle->event, NULL);
}

static void release(struct model *model, struct object *object)
{
    if (object->callbacks > 0)
        actor_tell(model->actor, &object->releases);
    if (!objects_release(&model->objects, object, site_of(model->record)))
        return;
    object->releaser = model->actor->stamp;
    if (object_is_memory(object))
        memory_note_released((struct memory *)object);
    if (object->type == TRACE_OBJECT_PROGRAM)
        program_note_released((struct program *)object);
    if (object->type == TRACE_OBJECT_EVENT)
        release_event((struct event_object *)object);
}

static void free_allocation(struct model *model, struct memory *allocation)
{
    if (allocation->object.retained == 0)
        return;
    release(model, &allocation->object);
    allocation->is_freed = true;
    model_notify(model, NOTICE_FREED, allocation);
}

void lifetime_enter_release(struct model *model, const struct trace_reference *record)
{
    struct object *object = model_use(model, record->object.type, record->object.address);
    /* A query or a callback lends a handle, but no reference that could be released. */
    if (object && !object->retained && !object->is_adopted && object_is_valid(object))
        model_notify(model, NOTICE_STALE_HANDLE, object);
    if (!object || model->record->status != 0)
        return;
    if (object->type == TRACE_OBJECT_QUEUE)
        queue_flush(model, (struct queue *)object);
    if (object->type != TRACE_OBJECT_ALLOCATION) {
        release(model, object);
    } else if (!record->blocking) {
        free_allocation(model, (struct memory *)object);
    } else {
        struct event *uses = event_new(EVENT_JOIN);
        memory_cover(model, (struct memory *)object, uses);
        event_seal(model, uses);
        struct call *call = call_open(model);
        object_share(object);
        call->source = object;
        call_await(model, call, uses);
    }
}

void lifetime_return_blocking_free(struct model *model, struct object *allocation)
{
    if (allocation->is_listed)
        free_allocation(model, (struct memory *)allocation);
}

void lifetime_enqueue_free(struct model *model, const struct event *event)
{
    ARRAY_FOREACH (operand, &event->work.operands)
        if (operand->memory && memory_is_allocation(operand->memory))
            release(model, &operand->memory->object);
}

void lifetime_reveal(struct model *model, const struct trace_query_handles *record)
{
    struct object *holder = objects_find(&model->objects, record->holder);
    for (size_t i = 0; i < record->handles.count; i++) {
        struct trace_handle handle = {record->type, record->handles.items[i]};
        struct object *object = objects_find(&model->objects, handle);
        if (object && object != holder)
            object_reveal(object, holder);
    }
}
