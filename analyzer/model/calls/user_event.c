#include "model/calls/user_event.h"

#include "model/calls/callback.h"

void user_event_set(struct model *model, const struct trace_event_status *set)
{
    struct event_object *handle = model_use(model, TRACE_OBJECT_EVENT, set->event);
    struct event *event = handle ? handle->event : NULL;
    if (!event || event->kind != EVENT_USER || event->is_resolved || model->record->status != 0)
        return;
    event->has_failed = set->status < 0;
    event->issuer = model->actor->stamp;
    clock_join(&event->order.guaranteed, model->actor->order.guaranteed);
    if (model->actor->callback)
        clock_join(&event->order.needs, model->actor->callback->order.needs);
    event_seal(model, event);
}
