#include "model/calls/submit.h"

#include "model/calls/callback.h"
#include "model/commands/last_use.h"

struct event *submit_begin(struct model *model, struct queue *queue, struct work *work,
                           bool has_wait_list)
{
    struct event *event = queue_begin(model, queue, work);
    event->command->capture = model->record->enqueue.capture;
    if (queue->is_out_of_order && covers_queue(event->work.kind, has_wait_list))
        queue_cover(model, queue, event);
    return event;
}

struct event *submit_end(struct model *model, struct event *event, uint64_t callback)
{
    INVARIANT(event->kind == EVENT_COMMAND && !event->is_resolved);
    model->command_count++;
    ARRAY_FOREACH (operand, &event->work.operands)
        memory_note_use(model, operand->memory, event);
    model_notify(model, NOTICE_ENQUEUED, event);
    event_seal(model, event);
    struct event *end =
        callback ? callback_register_body(model, callback, event) : event_share(event);
    queue_commit(model, event->command->queue, end);
    return end;
}
