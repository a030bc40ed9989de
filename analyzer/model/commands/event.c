#include "model/commands/event.h"

#include "model/commands/atomics.h"

#include <utlist.h>

static void close_event_object(struct objects *objects, struct object *object)
{
    (void)objects;
    event_store(&((struct event_object *)object)->event, NULL);
}

const struct object_class event_object_class = {.size = sizeof(struct event_object),
                                                .close = close_event_object};

struct event *event_new(enum event_kind kind)
{
    struct event *event = freelist_take(sizeof *event);
    *event = (struct event){.references = 1, .open = 1, .kind = kind};
    return event;
}

static void drop_waiters(struct event *event)
{
    ARRAY_FOREACH (link, &event->waiters)
        event_drop(link->event);
    ARRAY_FREE(&event->waiters);
}

static void drop_blockers(struct event *event)
{
    ARRAY_FOREACH (blocker, &event->blockers)
        event_drop(*blocker);
    ARRAY_FREE(&event->blockers);
    event_store(&event->gate, NULL);
}

void event_drop(struct event *event)
{
    if (!event || --event->references > 0)
        return;
    INVARIANT(!event->is_held);
    drop_waiters(event);
    order_clear(&event->order);
    work_clear(&event->work);
    command_drop(event->command);
    object_drop(event->owner);
    freelist_give(event, sizeof *event);
}

void event_store(struct event **slot, struct event *event)
{
    struct event *previous = *slot;
    *slot = event_share(event);
    event_drop(previous);
}

static struct stamp end_stamp(struct model *model, struct event *event)
{
    struct command *command = event->command;
    if (event->kind != EVENT_COMMAND || command->is_in_order)
        return event->place;
    if (!command->chain.timeline && !stamp_is_retired(command->place)) {
        /* Extending a chain that it follows keeps the chains as few as the queue's true width. */
        struct stamp previous = {0};
        clock_find_chain_end(event->order.guaranteed, command->place.timeline, &previous);
        command->chain = timelines_extend_chain(&model->timelines, previous, command->place);
    }
    return command->chain;
}

void event_tell_start(const struct event *event, struct order *order)
{
    order_join(order, &event->order);
    clock_raise(&order->guaranteed, event->issuer);
    clock_raise(&order->guaranteed, event_viewpoint(event).own);
}

void event_tell(struct model *model, struct event *event, struct order *order)
{
    INVARIANT(event->is_resolved);
    order_join(order, &event->order);
    if (event->issuer.timeline != model->actor->stamp.timeline)
        clock_raise(&order->guaranteed, event->issuer);
    clock_raise(&order->guaranteed, end_stamp(model, event));
}

struct viewpoint event_viewpoint(const struct event *event)
{
    struct stamp before = {event->place.timeline, event->place.at - 1};
    return (struct viewpoint){&event->order,
                              event->kind == EVENT_COMMAND ? before : (struct stamp){0}};
}

static void raise_unless_implied(struct event *event, struct stamp stamp, struct stamp own)
{
    if (stamp.timeline != own.timeline || stamp.at > own.at)
        clock_raise(&event->order.guaranteed, stamp);
}

static void absorb_into_lane(struct event *join, const struct event *from)
{
    clock_join_outside_lane(&join->order.guaranteed, from->order.guaranteed, join->place.timeline);
    clock_join(&join->order.observed, from->order.observed);
    order_doubt(&join->order, from->order.doubt_until, from->order.doubt);
    raise_unless_implied(join, from->issuer, join->issuer);
}

/* Whoever knows a command's end knows what it followed, and wide clocks are slow to compare. */
static void absorb_order(struct event *event, const struct event *from)
{
    struct order news = from->order;
    if (clock_is_branch(event->order.guaranteed) && from->kind == EVENT_COMMAND &&
        from->command->is_in_order && !stamp_is_retired(from->place) &&
        clock_knows(event->order.guaranteed, from->place))
        news.guaranteed = NULL;
    order_join(&event->order, &news);
}

static void follow(struct model *model, struct event *event, struct event *from,
                   enum link_kind kind)
{
    INVARIANT(from->is_resolved && !event->is_resolved);
    clock_join(&event->order.needs, from->order.needs);
    if (from->has_failed && kind == LINK_WAIT_LIST) {
        event->has_failed = true;
        if (event->kind == EVENT_COMMAND)
            event->command->is_void = true;
    }
    if (kind == LINK_LANE) {
        absorb_into_lane(event, from);
    } else if (kind == LINK_PART) {
        clock_join_except(&event->order.guaranteed, from->order.guaranteed, from->place.timeline,
                          from->issuer.timeline);
    } else if (kind == LINK_OBSERVED) {
        order_join_observed(&event->order, &from->order);
        clock_raise(&event->order.observed, end_stamp(model, from));
    } else {
        absorb_order(event, from);
        raise_unless_implied(event, from->issuer, event->issuer);
        raise_unless_implied(event, end_stamp(model, from), event->place);
    }
}

static void add_blocker(struct event *event, struct event *blocker)
{
    if (event->blockers.count > 2 * (size_t)event->open) {
        size_t kept = 0;
        ARRAY_FOREACH (old, &event->blockers) {
            if ((*old)->is_resolved)
                event_drop(*old);
            else
                event->blockers.items[kept++] = *old;
        }
        event->blockers.count = kept;
    }
    ARRAY_PUSH(&event->blockers, event_share(blocker));
}

void event_depend(struct model *model, struct event *event, struct event *on, enum link_kind kind)
{
    if (!on || event->is_resolved)
        return;
    if (on->is_resolved) {
        follow(model, event, on, kind);
        return;
    }
    clock_join(&event->order.needs, on->order.needs);
    event->open++;
    add_blocker(event, on);
    struct event *gate = on->kind == EVENT_USER ? on : on->gate;
    if (gate && (!event->gate || !gate->is_resolved))
        event_store(&event->gate, gate);
    ARRAY_PUSH(&on->waiters, (struct link){event_share(event), kind});
    if (!event->is_held) {
        event->is_held = true;
        event_share(event);
        DL_APPEND(model->held, event);
        model->held_count++;
    }
}

static void release_hold(struct model *model, struct event *event)
{
    drop_blockers(event);
    INVARIANT(event->references > 1 && model->held_count > 0);
    event->is_held = false;
    DL_DELETE(model->held, event);
    model->held_count--;
    event->references--;
}

static void start_command(struct model *model, struct event *event)
{
    atomics_take_start(model, event->command, &event->work, &event->order, event_viewpoint(event));
    model_notify(model, NOTICE_STARTED, event);
    if (event->work.kind == TRACE_FREE)
        ARRAY_FOREACH (operand, &event->work.operands)
            if (operand->memory && memory_is_allocation(operand->memory))
                operand->memory->is_freed |= operand->memory->object.retained == 0;
}

static void start(struct model *model, struct event *event)
{
    INVARIANT(!event->is_resolved);
    event->is_resolved = true;
    if (event->kind != EVENT_COMMAND)
        return;
    clock_narrow(&event->order.guaranteed, &model->timelines);
    event->command->is_void |= event->has_failed;
    if (!event->has_failed)
        start_command(model, event);
    work_clear(&event->work);
}

/* Breadth first and without recursion: a user event can hold a very long queue. */
static void resolve(struct model *model, struct event *first)
{
    if (!first->is_held && first->waiters.count == 0) {
        start(model, first);
        return;
    }
    ARRAY(struct event *) ready = {0};
    ARRAY_PUSH(&ready, first);
    for (size_t next = 0; next < ready.count; next++) {
        struct event *event = ready.items[next];
        start(model, event);
        ARRAY_FOREACH (link, &event->waiters) {
            if (link->event->is_resolved)
                continue;
            follow(model, link->event, event, link->kind);
            if (--link->event->open == 0)
                ARRAY_PUSH(&ready, event_share(link->event));
        }
        drop_waiters(event);
        if (event->is_held)
            release_hold(model, event);
        if (next > 0)
            event_drop(event);
    }
    ARRAY_FREE(&ready);
}

void event_seal(struct model *model, struct event *event)
{
    INVARIANT(event->is_resolved || event->open > 0);
    if (!event->is_resolved && --event->open == 0)
        resolve(model, event);
}

static struct event *gated_blocker(const struct event *event)
{
    ARRAY_FOREACH (blocker, &event->blockers)
        if (!(*blocker)->is_resolved && ((*blocker)->kind == EVENT_USER || (*blocker)->gate))
            return *blocker;
    return NULL;
}

/* An event remembers one gate. Once that is set, another is looked for nearby. */
struct event *event_find_gate(struct event *event)
{
    enum { MAX_STEPS = 64 };
    for (int step = 0; event && !event->is_resolved && step < MAX_STEPS; step++) {
        if (event->kind == EVENT_USER)
            return event;
        event = event->gate && !event->gate->is_resolved ? event->gate : gated_blocker(event);
    }
    return NULL;
}

static struct event *take_open_blocker(struct event *event)
{
    while (event->blockers.count > 0) {
        struct event *blocker = event->blockers.items[--event->blockers.count];
        if (!blocker->is_resolved && !blocker->is_marked)
            return blocker;
        event_drop(blocker);
    }
    return NULL;
}

static void force(struct model *model, struct event *target, const char *why)
{
    ARRAY(struct event *) path = {0};
    ARRAY_PUSH(&path, event_share(target));
    while (path.count > 0) {
        struct event *event = path.items[path.count - 1];
        event->is_marked = true;
        struct event *blocker = take_open_blocker(event);
        if (blocker) {
            ARRAY_PUSH(&path, blocker);
            continue;
        }
        /* A root, or where a cycle closes. */
        if (!event->is_resolved) {
            order_doubt(&event->order, model->now, why);
            resolve(model, event);
        }
        path.count--;
        event_drop(event);
    }
    ARRAY_FREE(&path);
}

void event_force(struct model *model, struct event *event)
{
    if (!event->is_resolved)
        force(model, event, "a command was let go by a signal that clrace did not see");
}

void events_trim(struct model *model)
{
    if (model->held_count <= EVENTS_MAX_HELD)
        return;
    struct event *oldest = model->held;
    while (oldest && oldest->kind != EVENT_COMMAND)
        oldest = oldest->next;
    if (!oldest)
        return;
    model->gaps[MODEL_GAP_HELD]++;
    force(model, oldest, "too many commands were waiting for a user event to follow them all");
}

void events_free(struct model *model)
{
    for (struct event *event = model->held; event; event = event->next)
        ARRAY_FOREACH (blocker, &event->blockers)
            drop_waiters(*blocker);
    for (struct event *event = model->held; event; event = event->next)
        drop_blockers(event);
    for (struct event *event = model->held, *next; event; event = next) {
        next = event->next;
        event->is_held = false;
        event_drop(event);
    }
    model->held = NULL;
}
