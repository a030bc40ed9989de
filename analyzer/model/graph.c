/* Draws each call's direct edges from the model's state just before the call takes effect. */
#include "model/graph.h"

#include "model/model.h"

/* A marker, barrier or clFinish on an out-of-order queue shows edges from this many commands. */
enum { COVERED_EDGES = 32, KEPT_ENTRIES = 1 << 16 };

/* What is on an out-of-order queue since the last thing that covered it. */
struct uncovered {
    struct graph_name latest[COVERED_EDGES];
    size_t count;
};

/* Nodes that an edge will join once its other end appears, by the handle that links them. */
struct loose_end {
    uint64_t handle;
    bool are_sources;
    ARRAY(struct graph_name) names;
    UT_hash_handle hh;
};

struct graph_walk {
    struct model *model;
    const struct graph_visitor *visitor;
    struct graph_name here;
    struct loose_end *loose_ends; /* user events and semaphores */
    struct loose_end *threads;    /* an actor's thread, as the first name */
};

static void draw(const struct graph_walk *walk, enum graph_edge_kind kind, struct graph_name from,
                 struct graph_name to)
{
    if (walk->visitor->edge)
        walk->visitor->edge(walk->visitor->context, &(struct graph_edge){kind, from, to});
}

static void destroy_loose_end(struct loose_end *end)
{
    ARRAY_FREE(&end->names);
    free(end);
}

static struct loose_end *entry_for(struct loose_end **table, uint64_t handle)
{
    struct loose_end *end;
    TABLE_FIND(*table, &handle, end);
    if (end)
        return end;
    if (*table && HASH_COUNT(*table) >= KEPT_ENTRIES) {
        end = *table;
        HASH_DELETE(hh, *table, end);
        end->names.count = 0;
    } else {
        end = NEW(struct loose_end);
    }
    end->handle = handle;
    TABLE_ADD(*table, handle, end);
    return end;
}

/* Joins this node with the other ends of a user event or semaphore, or leaves it to wait. */
static void connect(struct graph_walk *walk, uint64_t handle, bool is_source, bool pairs_once)
{
    struct loose_end *end = entry_for(&walk->loose_ends, handle);
    bool has_partners = end->names.count > 0 && end->are_sources != is_source;
    if (has_partners)
        ARRAY_FOREACH (name, &end->names)
            draw(walk, GRAPH_EVENT, is_source ? walk->here : *name, is_source ? *name : walk->here);
    if (has_partners && (pairs_once || is_source))
        end->names.count = 0;
    bool stays = !has_partners || (is_source && !pairs_once);
    if (stays && end->names.count < COVERED_EDGES) {
        end->are_sources = is_source;
        ARRAY_PUSH(&end->names, walk->here);
    }
}

static struct graph_name name_of(const struct command *command)
{
    return (struct graph_name){command->site.thread, queue_visible(command->queue)->object.number,
                               command->site.time_ns};
}

static void draw_from(struct graph_walk *walk, const struct event *event, enum graph_edge_kind kind)
{
    if (event && event->command)
        draw(walk, kind, name_of(event->command), walk->here);
    else if (event && event->owner)
        connect(walk, event->owner->address, false, false);
}

static void *find(struct graph_walk *walk, enum trace_object type, uint64_t address)
{
    return objects_find(&walk->model->objects, (struct trace_handle){type, address});
}

static void draw_from_handles(struct graph_walk *walk, struct trace_words events)
{
    for (size_t i = 0; i < events.count; i++) {
        const struct event_object *handle = find(walk, TRACE_OBJECT_EVENT, events.items[i]);
        draw_from(walk, handle ? handle->event : NULL, GRAPH_EVENT);
    }
}

static void draw_queue_order(struct graph_walk *walk, struct queue *queue, bool covers)
{
    struct uncovered *uncovered = queue->drawing;
    draw_from(walk, queue->gate, GRAPH_QUEUE_ORDER);
    if (!covers || !uncovered)
        return;
    for (size_t i = 0; i < uncovered->count && i < COVERED_EDGES; i++)
        draw(walk, GRAPH_QUEUE_ORDER, uncovered->latest[i], walk->here);
    uncovered->count = 0;
}

static void draw_command(struct graph_walk *walk, struct queue *queue,
                         const struct trace_enqueue *record)
{
    bool is_fence = record->command == TRACE_MARKER || record->command == TRACE_BARRIER;
    draw_queue_order(walk, queue, is_fence && record->waits.count == 0);
    draw_from_handles(walk, record->waits);
    for (size_t i = 0; i < record->semaphores.count; i++)
        connect(walk, record->semaphores.items[i], record->command == TRACE_SIGNAL_SEMAPHORES,
                true);
    if (!queue->is_out_of_order || record->command == TRACE_BARRIER)
        return;
    if (!queue->drawing)
        queue->drawing = NEW(struct uncovered);
    struct uncovered *uncovered = queue->drawing;
    uncovered->latest[uncovered->count++ % COVERED_EDGES] = walk->here;
}

static void draw_sync(struct graph_walk *walk, const struct trace_sync *sync)
{
    for (size_t i = 0; i < sync->count; i++) {
        const struct loose_end *actor = entry_for(&walk->threads, sync->items[i].actor);
        if (actor->names.count > 0)
            draw(walk, GRAPH_HOST_SYNC,
                 (struct graph_name){actor->names.items[0].thread, 0, sync->items[i].until_ns},
                 walk->here);
    }
}

static void draw_callback(struct graph_walk *walk, uint64_t id)
{
    const struct callback *callback;
    TABLE_FIND(walk->model->callbacks, &id, callback);
    if (callback && (callback->awaits_completion || callback->body))
        draw_from(walk, callback->trigger, GRAPH_EVENT);
}

static void draw_edges(struct graph_walk *walk, const struct trace_record *record,
                       const struct graph_node *node, struct queue *queue)
{
    if (node->kind == GRAPH_COMMAND)
        draw_command(walk, queue, &record->enqueue);
    else if (record->kind == TRACE_FINISH && queue)
        draw_queue_order(walk, queue, true);
    else if (record->kind == TRACE_WAIT)
        draw_from_handles(walk, record->events);
    else if (record->kind == TRACE_POLL && node->kind == GRAPH_WAIT)
        draw_from_handles(walk, (struct trace_words){&record->event_status.event, 1});
    else if (record->kind == TRACE_SET_USER_EVENT)
        connect(walk, record->event_status.event, true, false);
    else if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_EVENT)
        entry_for(&walk->loose_ends, record->create.object.address)->names.count = 0;
    else if (record->kind == TRACE_CALLBACK)
        draw_callback(walk, record->callback.callback);
    else if (record->kind == TRACE_SYNC)
        draw_sync(walk, &record->sync);
}

static struct queue *queue_of(struct graph_walk *walk, const struct trace_record *record)
{
    if (record->kind == TRACE_FINISH)
        return find(walk, TRACE_OBJECT_QUEUE, record->queue);
    if (record->kind != TRACE_ENQUEUE || record->enqueue.command_buffer)
        return NULL;
    if (record->enqueue.queue)
        return find(walk, TRACE_OBJECT_QUEUE, record->enqueue.queue);
    struct command_buffer *batch = find(walk, TRACE_OBJECT_COMMAND_BUFFER, record->enqueue.object);
    return batch ? command_buffer_queue(batch) : NULL;
}

static const char *kernel_of(struct graph_walk *walk, const struct trace_record *record)
{
    uint64_t address = record->kind == TRACE_SET_ARG   ? record->set_arg.kernel
                       : record->kind == TRACE_ENQUEUE ? record->enqueue.object
                                                       : 0;
    const struct kernel_object *kernel = find(walk, TRACE_OBJECT_KERNEL, address);
    return kernel ? kernel->name : NULL;
}

static enum graph_node_kind kind_of(const struct trace_record *record, const struct queue *queue)
{
    if (record->kind == TRACE_ENQUEUE && queue && record->status == CL_SUCCESS)
        return GRAPH_COMMAND;
    if (record->kind == TRACE_FINISH || record->kind == TRACE_WAIT ||
        (record->kind == TRACE_POLL && record->event_status.status == CL_COMPLETE))
        return GRAPH_WAIT;
    if (record->kind == TRACE_CALLBACK)
        return GRAPH_CALLBACK;
    return record->kind == TRACE_SYNC ? GRAPH_SYNC : GRAPH_CALL;
}

static void draw_record(struct graph_walk *walk, const struct trace_record *record)
{
    struct queue *queue = queue_of(walk, record);
    struct graph_node node = {.kind = kind_of(record, queue),
                              .name = {record->thread, 0, record->entry_ns},
                              .return_ns =
                                  record->kind == TRACE_SYNC ? record->entry_ns : record->return_ns,
                              .call = record->function,
                              .kernel = kernel_of(walk, record),
                              .stack = record->stack};
    if (node.kind == GRAPH_COMMAND && queue) {
        node.name.queue = queue->object.number;
        node.blocking = record->enqueue.blocking;
        node.queue_is_out_of_order = queue->is_out_of_order;
    }
    walk->here = node.name;
    struct loose_end *actor = entry_for(&walk->threads, record->actor);
    if (actor->names.count == 0)
        ARRAY_PUSH(&actor->names, node.name);
    if (walk->visitor->node)
        walk->visitor->node(walk->visitor->context, &node);
    if (record->status == CL_SUCCESS)
        draw_edges(walk, record, &node, queue);
}

struct graph_walk *graph_begin(struct model *model, const struct graph_visitor *visitor)
{
    struct graph_walk *walk = NEW(struct graph_walk);
    *walk = (struct graph_walk){.model = model, .visitor = visitor};
    return walk;
}

void graph_step(struct graph_walk *walk, const struct trace_step *step)
{
    const struct trace_record *record = step->record;
    if (!step->returns && (record->kind < TRACE_FIRST_NOTE || record->kind == TRACE_SYNC))
        draw_record(walk, record);
    if (step->returns && record->return_ns - record->entry_ns > TRACE_LONG_WAIT_NS &&
        walk->visitor->returned)
        walk->visitor->returned(walk->visitor->context,
                                (struct graph_name){record->thread, 0, record->entry_ns},
                                record->return_ns);
}

void graph_end(struct graph_walk *walk)
{
    TABLE_CLEAR(walk->loose_ends, destroy_loose_end);
    TABLE_CLEAR(walk->threads, destroy_loose_end);
    free(walk);
}

void graph_walk(struct trace *trace, const struct graph_visitor *visitor)
{
    struct model model = {0};
    struct graph_walk *walk = graph_begin(&model, visitor);
    for (struct trace_step step; trace_next(trace, &step);) {
        graph_step(walk, &step);
        model_step(&model, &step);
    }
    graph_end(walk);
    model_free(&model);
}
