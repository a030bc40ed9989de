#include "model/calls/callback.h"

#include "model/calls/wait.h"
#include "model/commands/lane.h"
#include "model/commands/last_use.h"
#include "model/objects/program.h"
#include "model/state/opencl.h"

static struct callback *take_pending(struct model *model, uint64_t id)
{
    struct callback *callback;
    TABLE_FIND(model->callbacks, &id, callback);
    if (callback)
        HASH_DELETE(hh, model->callbacks, callback);
    return callback;
}

void callback_free(struct callback *callback)
{
    if (!callback)
        return;
    order_clear(&callback->order);
    event_drop(callback->trigger);
    event_drop(callback->body);
    if (callback->object)
        callback->object->callbacks--;
    object_drop(callback->object);
    free(callback);
}

static void attach(struct callback *callback, struct object *object)
{
    callback->object = object;
    if (object) {
        object_share(object);
        object->callbacks++;
    }
}

static struct callback *add_pending(struct model *model, uint64_t id, enum trace_callback_kind kind)
{
    callback_free(take_pending(model, id));
    if (HASH_COUNT(model->callbacks) >= CALLBACKS_MAX_PENDING)
        return NULL;
    struct callback *callback = NEW(struct callback);
    callback->id = id;
    callback->kind = kind;
    callback->registration = site_of(model->record);
    actor_tell(model->actor, &callback->order.guaranteed);
    if (model->actor->callback)
        callback->order.needs = clock_share(model->actor->callback->order.needs);
    TABLE_ADD(model->callbacks, id, callback);
    return callback;
}

void callback_register(struct model *model, const struct trace_register_callback *record)
{
    struct object *object = model_use(model, record->object.type, record->object.address);
    struct callback *callback =
        model->record->status == 0 ? add_pending(model, record->callback, record->kind) : NULL;
    if (!callback)
        return;
    attach(callback, object);
    callback->awaits_completion = record->on_status == CL_COMPLETE;
    if (!object || object->type != TRACE_OBJECT_EVENT)
        return;
    callback->trigger = event_share(((struct event_object *)object)->event);
    if (callback->trigger && callback->trigger->command)
        queue_demand(model, callback->trigger->command, &callback->order, 0);
}

struct event *callback_register_body(struct model *model, uint64_t id, struct event *command)
{
    struct callback *callback = add_pending(model, id, TRACE_AS_COMMAND);
    if (!callback)
        return event_share(command);
    callback->trigger = event_share(command);
    callback->body = event_new(EVENT_BODY);
    queue_demand(model, command->command, &callback->order, 0);
    struct event *end = event_new(EVENT_JOIN);
    end->command = command_share(command->command);
    event_depend(model, end, command, LINK_WAIT_LIST);
    event_depend(model, end, callback->body, LINK_QUEUE);
    event_seal(model, end);
    return end;
}

static void learn_from_event(struct model *model, struct callback *callback, int32_t status)
{
    if (!callback->trigger) {
        model_go_blind(model, model->now, "a callback ran for an event that clrace does not know");
    } else if (status < 0) {
        wait_note_failure(model, callback->trigger);
    } else if (callback->awaits_completion) {
        wait_learn(model, callback->trigger);
    }
}

static void learn_from_destruction(struct model *model, struct object *object)
{
    if (!object || object->type == TRACE_OBJECT_CONTEXT) {
        model_go_blind(model, model->now, "a destructor callback ran, so its commands had ended");
        return;
    }
    struct event *uses = event_new(EVENT_JOIN);
    uses->order.guaranteed = clock_share(object->releases);
    if (object->type == TRACE_OBJECT_MEMORY)
        memory_cover(model, (struct memory *)object, uses);
    event_seal(model, uses);
    wait_learn(model, uses);
    event_drop(uses);
}

void callback_enter(struct model *model, const struct trace_callback *record)
{
    struct actor *actor = model->actor;
    struct callback *callback = record->callback ? take_pending(model, record->callback) : NULL;
    if (actor->callback) {
        callback_free(callback);
        return;
    }
    if (!callback) {
        program_finish_link(model, record->object.address);
        callback = NEW(struct callback);
        callback->kind = record->kind;
        attach(callback, objects_find(&model->objects, record->object));
    }
    actor->callback = callback;
    actor->runs_callbacks = true;
    if (callback->object)
        callback->object->callbacks_running++;
    clock_join(&actor->order.guaranteed, callback->order.guaranteed);
    if (callback->kind == TRACE_ON_DESTRUCTION)
        learn_from_destruction(model, callback->object);
    else if (callback->body)
        wait_learn_start(model, callback->trigger);
    else if (callback->kind != TRACE_ON_BUILD)
        learn_from_event(model, callback, record->status);
    if (callback->trigger && (callback->body || callback->awaits_completion) && record->status >= 0)
        clock_join(&callback->order.needs, callback->trigger->order.needs);
    actor_publish(actor);
}

void callback_return(struct model *model, struct actor *actor)
{
    struct callback *callback = actor->callback;
    if (!callback)
        return;
    if (callback->body && !callback->body->is_resolved) {
        actor_tell(actor, &callback->body->order.guaranteed);
        event_seal(model, callback->body);
    }
    if (callback->object)
        callback->object->callbacks_running--;
    callback_free(callback);
    actor->callback = NULL;
    actor_reset(actor, &model->timelines);
}
