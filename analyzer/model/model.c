#include "model/model.h"

#include "model/calls/enqueue.h"
#include "model/calls/lifetime.h"
#include "model/calls/user_event.h"
#include "model/commands/semaphore.h"
#include "model/objects/device_address.h"
#include "model/order/clock_memo.h"
#include "model/order/host_sync.h"

#include <string.h>

static void enter_queue_call(struct model *model, const struct trace_record *record)
{
    bool sets_order = record->kind == TRACE_SET_QUEUE_ORDER;
    struct queue *queue =
        lifetime_use_queue(model, sets_order ? record->set_queue_order.queue : record->queue);
    if (!queue || record->status != 0)
        return;
    if (sets_order)
        queue_set_order(model, queue, record->set_queue_order.out_of_order);
    else if (record->kind == TRACE_FINISH)
        wait_enter_finish(model, queue);
    else
        queue_flush(model, queue);
}

static void give_name(struct model *model, const struct trace_name *record)
{
    struct object *object = objects_find_any(&model->objects, record->address);
    if (object)
        object->name = model_intern(model, record->name);
}

/* A few calls are too rare for a kind of record, and are known by their names. */
static void enter_other(struct model *model, const struct trace_record *record)
{
    if (record->status != 0 || !record->use_count)
        return;
    uint64_t handle = record->uses[0].address;
    if (strcmp(record->function, "clTerminateContextKHR") == 0)
        wait_terminate_context(model, handle);
    else if (strcmp(record->function, "clGetSemaphoreHandleForTypeKHR") == 0 ||
             strcmp(record->function, "clReImportSemaphoreSyncFdKHR") == 0)
        semaphore_share(model, handle);
}

static void synchronise(struct model *model, const struct trace_sync *sync)
{
    if (!actors_synchronise(&model->actors, model->actor, sync))
        model_go_blind(model, model->now,
                       "the trace lacks part of what a thread learnt from others");
    clock_narrow(&model->actor->order.guaranteed, &model->timelines);
}

static void enter(struct model *model, const struct trace_record *record)
{
    for (size_t i = 0; i < record->use_count; i++)
        model_use(model, record->uses[i].type, record->uses[i].address);
    switch (record->kind) {
    case TRACE_OTHER:
        enter_other(model, record);
        break;
    case TRACE_UNMODELLED:
        model->unmodelled_ns = model->now;
        model_go_blind(model, model->now,
                       "an extension call that clrace does not model lies between");
        break;
    case TRACE_CREATE:
        lifetime_enter_create(model, &record->create);
        break;
    case TRACE_RETAIN:
        lifetime_retain(model, record->reference.object);
        break;
    case TRACE_RELEASE:
        lifetime_enter_release(model, &record->reference);
        break;
    case TRACE_QUERY_HANDLES:
        model_use(model, record->query_handles.holder.type, record->query_handles.holder.address);
        if (record->query_handles.parameter == CL_MEM_DEVICE_ADDRESS_EXT)
            device_address_learn(model, &record->query_handles);
        else
            lifetime_reveal(model, &record->query_handles);
        break;
    case TRACE_BUILD:
        program_enter_build(model, &record->build);
        break;
    case TRACE_SPECIALIZE:
        program_specialize(model, &record->specialize);
        break;
    case TRACE_QUERY_BINARIES:
        model_use(model, TRACE_OBJECT_PROGRAM, record->query_binaries.program);
        break;
    case TRACE_SET_ARG:
        kernel_object_set_argument(model, &record->set_arg);
        break;
    case TRACE_SET_EXEC_INFO:
        kernel_object_set_exec_info(model, &record->set_exec_info);
        break;
    case TRACE_ENQUEUE:
        enqueue_enter(model, &record->enqueue);
        events_trim(model);
        break;
    case TRACE_CHANGE_COMMAND_BUFFER:
        command_buffer_change(model, &record->change_command_buffer);
        break;
    case TRACE_SET_QUEUE_ORDER:
    case TRACE_FLUSH:
    case TRACE_FINISH:
        enter_queue_call(model, record);
        break;
    case TRACE_WAIT:
        wait_enter_events(model, record->events);
        break;
    case TRACE_POLL:
        wait_enter_poll(model, &record->event_status);
        break;
    case TRACE_SET_USER_EVENT:
        user_event_set(model, &record->event_status);
        break;
    case TRACE_REGISTER_CALLBACK:
        callback_register(model, &record->register_callback);
        break;
    case TRACE_CALLBACK:
        callback_enter(model, &record->callback);
        break;
    case TRACE_SYNC:
        synchronise(model, &record->sync);
        break;
    case TRACE_THREAD_END:
        actors_end(&model->actors, &model->timelines, model->actor);
        break;
    case TRACE_DEVICE:
        device_add(model, &record->device);
        break;
    case TRACE_NAME:
        give_name(model, &record->name);
        break;
    default:
        break;
    }
}

static __attribute__((noinline)) void leave(struct model *model, const struct trace_record *record)
{
    struct call *call = call_returning(model);
    if (call && call->awaited)
        wait_return(model, call);
    if (record->kind == TRACE_CREATE)
        lifetime_return_create(model, &record->create, call);
    else if (record->kind == TRACE_ENQUEUE && call)
        enqueue_return(model, call);
    else if (record->kind == TRACE_RELEASE && call)
        lifetime_return_blocking_free(model, call->source);
    else if (record->kind == TRACE_BUILD)
        program_return_build(model, &record->build);
    else if (record->kind == TRACE_QUERY_BINARIES)
        program_note_binaries(model, &record->query_binaries);
    else if (record->kind == TRACE_CALLBACK)
        callback_return(model, model->actor);
    if (call)
        call_close(model, call);
    while (record->kind != TRACE_SET_ARG && objects_trim(&model->objects))
        continue;
}

void model_step(struct model *model, const struct trace_step *step)
{
    const struct trace_record *record = step->record;
    model->record = record;
    model->now = step->returns ? record->return_ns : record->entry_ns;
    model->actor = actors_step(&model->actors, &model->timelines, record->actor, model->now);
    if (!model->actor) {
        model->gaps[MODEL_GAP_ACTOR] += !step->returns;
        model->unmodelled_ns = model->now;
        model_go_blind(model, model->now, "the trace has more threads than clrace follows");
    } else if (step->returns) {
        leave(model, record);
    } else {
        enter(model, record);
    }
}

void model_free(struct model *model)
{
    for (struct actor *actor = model->actors.table; actor; actor = actor->hh.next) {
        while (actor->call)
            call_close(model, actor->call);
        callback_free(actor->callback);
    }
    TABLE_CLEAR(model->callbacks, callback_free);
    events_free(model);
    atomics_free(model);
    objects_free(&model->objects);
    actors_free(&model->actors);
    devices_free(model);
    model_free_strings(model);
    programs_free_links(model);
    clock_memo_free();
    timelines_free(&model->timelines);
    freelist_free();
}
