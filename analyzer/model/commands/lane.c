#include "model/commands/lane.h"

static void clear_demands(struct queue *queue)
{
    ARRAY_FOREACH (demand, &queue->demands)
        command_drop(demand->command);
    queue->demands.count = 0;
}

static void disown(const struct queue *queue, struct stamp place)
{
    if (place.timeline && place.timeline->queue == queue)
        place.timeline->queue = NULL;
}

void queue_clear(struct queue *queue)
{
    ARRAY_FOREACH (lane, &queue->lanes) {
        disown(queue, lane->place);
        event_drop(lane->last);
    }
    ARRAY_FREE(&queue->lanes);
    queue->place = (struct stamp){0};
    queue->last_lane = 0;
    event_store(&queue->gate, NULL);
    clear_demands(queue);
    ARRAY_FREE(&queue->demands);
}

static void close_queue(struct objects *objects, struct object *object)
{
    (void)objects;
    queue_clear((struct queue *)object);
}

static void destroy_queue(struct object *object)
{
    struct queue *queue = (struct queue *)object;
    free(queue->drawing);
    if (queue->host)
        object_drop(&queue->host->object);
}

const struct object_class queue_class = {sizeof(struct queue), close_queue, destroy_queue};

static struct lane *find_or_add_lane(struct queue *queue, uint64_t actor)
{
    struct lane *oldest = NULL;
    ARRAY_FOREACH (lane, &queue->lanes) {
        if (lane->actor == actor)
            return lane;
        if (!oldest || lane->issuer.at < oldest->issuer.at)
            oldest = lane;
    }
    if (oldest && queue->lanes.count == QUEUE_MAX_LANES) {
        oldest->actor = actor;
        return oldest;
    }
    ARRAY_PUSH(&queue->lanes, (struct lane){.actor = actor});
    return &queue->lanes.items[queue->lanes.count - 1];
}

static inline struct lane *own_lane(const struct model *model, struct queue *queue)
{
    struct actor *actor = model->actor;
    if (actor->lane_hint >= queue->lanes.count ||
        queue->lanes.items[actor->lane_hint].actor != actor->id)
        actor->lane_hint = (size_t)(find_or_add_lane(queue, actor->id) - queue->lanes.items);
    return &queue->lanes.items[actor->lane_hint];
}

struct event *queue_begin(struct model *model, struct queue *queue, struct work *work)
{
    struct lane *lane = own_lane(model, queue);
    struct stamp previous = queue->is_out_of_order ? lane->place : queue->place;
    struct stamp place = timelines_advance(&model->timelines, previous, TIMELINE_QUEUE, model->now);
    place.timeline->queue = queue;

    struct event *event = event_new(EVENT_COMMAND);
    object_share(&queue->object);
    event->command = freelist_take(sizeof *event->command);
    *event->command = (struct command){.references = 1,
                                       .kind = work->kind,
                                       .is_in_order = !queue->is_out_of_order,
                                       .site = site_of(model->record),
                                       .queue = queue,
                                       .place = place,
                                       .launch = launch_share(work->launch)};
    event->work = *work;
    *work = (struct work){0};
    event->issuer = model->actor->stamp;
    if (!queue->is_out_of_order)
        event->place = place;
    event->order.guaranteed = clock_share(model->actor->order.guaranteed);
    event_depend(model, event, queue->gate, LINK_QUEUE);
    return event;
}

static bool may_overlap_now(const struct model *model, uint64_t return_ns)
{
    return return_ns > model->now - STAMP_MARGIN_NS || model->now < STAMP_MARGIN_NS;
}

/* When enqueue calls overlap, the trace cannot tell which command came first. The model takes the
 * order of entry, and lets the observed order hold the opposite as well. */
static void allow_overtaking(struct model *model, struct queue *queue, const struct lane *own)
{
    if (!own->last->is_resolved)
        return;
    ARRAY_FOREACH (lane, &queue->lanes) {
        if (lane == own || !may_overlap_now(model, lane->return_ns) ||
            actor_knows(model->actor, lane->issuer))
            continue;
        order_join_observed(&lane->last->order, &own->last->order);
        clock_raise(&lane->last->order.observed, own->place);
    }
}

static void join_lane(struct model *model, struct lane *lane, struct event *end)
{
    if (!lane->last || lane->is_sealed || lane->last->place.timeline != lane->place.timeline) {
        struct event *previous = lane->last;
        if (previous && !lane->is_sealed)
            event_seal(model, previous);
        lane->last = event_new(EVENT_JOIN);
        lane->last->place = lane->place;
        lane->is_sealed = false;
        event_depend(model, lane->last, previous, LINK_QUEUE);
        event_drop(previous);
    }
    lane->last->place = lane->place;
    if (lane->last->issuer.timeline != lane->issuer.timeline)
        clock_raise(&lane->last->order.guaranteed, lane->last->issuer);
    lane->last->issuer = lane->issuer;
    event_depend(model, lane->last, end, LINK_LANE);
}

void queue_commit(struct model *model, struct queue *queue, struct event *end)
{
    INVARIANT(end->command->queue == queue);
    struct lane *lane = own_lane(model, queue);
    queue->last_lane = (size_t)(lane - queue->lanes.items);
    if (lane->issuer.timeline != model->actor->stamp.timeline) {
        lane->first_ns = model->now;
        lane->inherited = lane->place.at;
    }
    queue->place = lane->place = end->command->place;
    lane->issuer = model->actor->stamp;
    lane->return_ns = model->record->return_ns;
    if (!queue->is_out_of_order || end->command->kind == TRACE_BARRIER)
        event_store(&queue->gate, end);
    if (queue->is_out_of_order) {
        join_lane(model, lane, end);
    } else {
        event_store(&lane->last, end);
        if (queue->lanes.count > 1 && may_overlap_now(model, queue->latest_return_ns))
            allow_overtaking(model, queue, lane);
    }
    if (lane->return_ns > queue->latest_return_ns)
        queue->latest_return_ns = lane->return_ns;
}

void queue_note_return(const struct model *model, struct queue *queue)
{
    if (queue->latest_return_ns != TRACE_NEVER)
        return;
    queue->latest_return_ns = model->now;
    ARRAY_FOREACH (lane, &queue->lanes) {
        if (lane->return_ns == TRACE_NEVER && lane->issuer.timeline == model->actor->stamp.timeline)
            lane->return_ns = model->now;
        if (lane->return_ns > queue->latest_return_ns)
            queue->latest_return_ns = lane->return_ns;
    }
}

bool queue_end_is_known(const struct model *model, const struct queue *queue)
{
    return !queue->gate || queue->lanes.count == 0 ||
           actor_knows(model->actor, queue->lanes.items[queue->last_lane].issuer);
}

/* How far along the lane the actor knows the enqueues, if not to its end. 0 for not at all. */
static uint64_t known_part(const struct model *model, const struct lane *lane)
{
    uint64_t known = clock_reach(model->actor->order.guaranteed, lane->issuer.timeline);
    if (known < lane->first_ns || known == lane->issuer.timeline->floor)
        return lane->inherited;
    return known < lane->place.at ? known : lane->place.at;
}

void queue_cover(struct model *model, struct queue *queue, struct event *event)
{
    if (!queue->is_out_of_order && queue_end_is_known(model, queue)) {
        event_depend(model, event, queue->gate, LINK_QUEUE);
        return;
    }
    ARRAY_FOREACH (lane, &queue->lanes) {
        if (!lane->last)
            continue;
        if (queue->is_out_of_order && !lane->is_sealed) {
            lane->is_sealed = true;
            event_seal(model, lane->last);
        }
        if (actor_knows(model->actor, lane->issuer)) {
            event_depend(model, event, lane->last, LINK_QUEUE);
            continue;
        }
        uint64_t known = known_part(model, lane);
        if (known) {
            clock_raise(&event->order.guaranteed, (struct stamp){lane->place.timeline, known});
            event_depend(model, event, lane->last, LINK_PART);
        }
        if (queue->is_out_of_order)
            event_depend(model, event, lane->last, LINK_OBSERVED);
    }
    event_depend(model, event, queue->gate, LINK_OBSERVED);
}

void queue_set_order(struct model *model, struct queue *queue, bool out_of_order)
{
    if (queue->is_out_of_order == out_of_order)
        return;
    struct event *earlier = event_new(EVENT_JOIN);
    queue_cover(model, queue, earlier);
    event_seal(model, earlier);
    queue_flush(model, queue);
    queue_clear(queue);
    queue->is_out_of_order = out_of_order;
    queue->gate = earlier;
}

static void note_flushed(struct stamp place)
{
    if (place.timeline && place.timeline->flushed < place.at)
        place.timeline->flushed = place.at;
}

void queue_flush(struct model *model, struct queue *queue)
{
    if (queue->flusher != model->record->thread)
        queue->flusher = queue->flusher ? UINT32_MAX : model->record->thread;
    note_flushed(queue->place);
    for (size_t i = 0; queue->is_out_of_order && i < queue->lanes.count; i++)
        note_flushed(queue->lanes.items[i].place);
    clear_demands(queue);
    model_notify(model, NOTICE_FLUSHED, queue);
}

void queue_demand(const struct model *model, struct command *command, struct order *order,
                  uint32_t waiter_queue)
{
    enum { KEPT_DEMANDS = 64 };
    struct queue *queue = command->queue;
    if (command->place.at <= command->place.timeline->flushed || !queue->object.is_listed)
        return;
    clock_raise(&order->needs, command->place);
    if (queue->demands.count == KEPT_DEMANDS)
        command_drop(queue->demands.items[--queue->demands.count].command);
    ARRAY_PUSH(&queue->demands,
               (struct demand){command_share(command), site_of(model->record), waiter_queue});
}
