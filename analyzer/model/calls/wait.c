#include "model/calls/wait.h"

#include "model/commands/lane.h"
#include "model/state/opencl.h"

struct event *wait_find_event(struct model *model, uint64_t address, struct order *order)
{
    struct event_object *handle = model_use(model, TRACE_OBJECT_EVENT, address);
    if (handle && handle->event)
        return handle->event;
    if (model->record->status == 0) {
        model->gaps[MODEL_GAP_EVENT] += !handle;
        order_doubt(order, model->now, "a wait names an event that clrace does not know");
    }
    return NULL;
}

/* Takes over `order`, all of which has completed. */
static void learn(struct model *model, struct order *order)
{
    struct actor *actor = model->actor;
    order_note_completed(order, &model->timelines);
    model_go_blind(model, order->doubt_until, order->doubt);
    clock_join(&actor->order.guaranteed, order->guaranteed);
    order_clear(order);
    clock_narrow(&actor->order.guaranteed, &model->timelines);
    actor_publish(actor);
}

void wait_learn(struct model *model, struct event *event)
{
    struct order order = {0};
    event_force(model, event);
    event_tell(model, event, &order);
    learn(model, &order);
}

void wait_learn_start(struct model *model, struct event *event)
{
    struct order order = {0};
    event_force(model, event);
    event_tell_start(event, &order);
    learn(model, &order);
}

static void note_ended(struct model *model, struct event *event)
{
    if (!event->is_resolved)
        return;
    struct order order = {0};
    event_tell(model, event, &order);
    order_note_ended(&order);
    order_clear(&order);
}

void wait_note_failure(struct model *model, struct event *event)
{
    event->has_failed = true;
    if (event->command)
        event->command->is_void = true;
    note_ended(model, event);
}

/* With the actor as its issuer, its clock need not hold the actor's own steps. */
static struct event *new_wait(const struct model *model)
{
    struct event *all = event_new(EVENT_JOIN);
    all->issuer = model->actor->stamp;
    return all;
}

void wait_enter_finish(struct model *model, struct queue *queue)
{
    struct event *all = new_wait(model);
    queue_flush(model, queue);
    queue_cover(model, queue, all);
    event_seal(model, all);
    call_await(model, call_open(model), all);
}

void wait_terminate_context(struct model *model, uint64_t context)
{
    struct event *all = event_new(EVENT_JOIN);
    const struct object_list *lists[] = {&model->objects.live[TRACE_OBJECT_QUEUE],
                                         &model->objects.released};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct object *object = lists[i]->oldest; object; object = object->next)
            if (object->class == &queue_class && ((struct queue *)object)->context == context)
                queue_cover(model, (struct queue *)object, all);
    event_seal(model, all);
    event_force(model, all);
    note_ended(model, all);
    event_drop(all);
}

void wait_enter_events(struct model *model, struct trace_words events)
{
    int32_t status = model->record->status;
    bool waits = status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    struct event *all = new_wait(model);
    for (size_t i = 0; i < events.count; i++) {
        struct event *event = wait_find_event(model, events.items[i], &all->order);
        if (!event || !waits)
            continue;
        if (event->command && event->command->queue->object.is_listed)
            queue_flush(model, event->command->queue);
        event_depend(model, all, event, LINK_WAIT_LIST);
    }
    event_seal(model, all);
    call_await(model, call_open(model), all);
}

void wait_enter_poll(struct model *model, const struct trace_event_status *poll)
{
    struct order unknown = {0};
    struct event *event = wait_find_event(model, poll->event, &unknown);
    if (model->record->status != CL_SUCCESS || model->record->return_ns == TRACE_NEVER)
        return;
    if (event)
        model_notify(model, NOTICE_POLLED, event);
    if (poll->status > CL_COMPLETE)
        return;
    if (event)
        call_await(model, call_open(model), event_share(event));
    else
        model_go_blind(model, unknown.doubt_until, unknown.doubt);
}

void wait_return(struct model *model, struct call *call)
{
    const struct trace_record *record = model->record;
    if (!call->awaited->is_resolved && !call->awaited->has_failed)
        model_notify(model, NOTICE_LET_GO, call);
    if (record->kind == TRACE_POLL && record->event_status.status != CL_COMPLETE) {
        wait_note_failure(model, call->awaited);
    } else if (record->status == CL_SUCCESS) {
        event_force(model, call->awaited);
        if (record->kind != TRACE_POLL)
            model_notify(model, NOTICE_WAITED, call);
        wait_learn(model, call->awaited);
    } else if (record->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
        note_ended(model, call->awaited);
    }
}

bool model_wait_is_imminent(const struct model *model)
{
    for (const struct call *call = model->waits; call; call = call->next)
        if (call->site.thread != model->record->thread && *call->return_ns != TRACE_NEVER &&
            *call->return_ns < model->now + STAMP_MARGIN_NS)
            return true;
    return false;
}

bool model_may_be_waiting_for(const struct model *model, const struct command *command)
{
    for (const struct call *call = model->waits; call; call = call->next)
        if (call->site.time_ns >= command->site.time_ns)
            return true;
    return false;
}
