#include "model/calls/call.h"

#include <utlist.h>

struct call *call_open(struct model *model)
{
    struct call *call = freelist_take(sizeof *call);
    *call = (struct call){.site = site_of(model->record),
                          .kind = model->record->kind,
                          .return_ns = &model->record->return_ns,
                          .actor = model->actor,
                          .outer = model->actor->call};
    model->actor->call = call;
    return call;
}

void call_await(struct model *model, struct call *call, struct event *event)
{
    INVARIANT(!call->awaited && event);
    call->awaited = event;
    DL_APPEND(model->waits, call);
}

struct call *call_returning(const struct model *model)
{
    struct call *call = model->actor->call;
    return call && call->site.time_ns == model->record->entry_ns &&
                   call->kind == model->record->kind
               ? call
               : NULL;
}

void call_close(struct model *model, struct call *call)
{
    INVARIANT(call->actor->call == call);
    call->actor->call = call->outer;
    if (call->awaited)
        DL_DELETE(model->waits, call);
    event_drop(call->awaited);
    event_drop(call->result);
    object_drop(call->source);
    freelist_give(call, sizeof *call);
}
