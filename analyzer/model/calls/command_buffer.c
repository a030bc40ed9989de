#include "model/calls/command_buffer.h"

#include "model/calls/submit.h"

#include <glib.h>

struct recorded {
    struct work work;
    uint32_t stack;
    size_t track;
    bool has_wait_list;
    bool follows_unknown;  /* a sync point of a command that is not on file */
    ARRAY(size_t) follows; /* indexes of earlier commands */
};

/* A queue that commands were recorded for, and the private one that replays them. */
struct batch_track {
    struct queue *recorded_for, *runner;
};

struct command_buffer {
    struct object object;
    ARRAY(struct batch_track) tracks;
    ARRAY(struct recorded) commands;
    GHashTable *sync_points; /* each to the index of its command, plus 1 */
    struct batch_change last_change;
    bool is_updated;
};

static void drop_runner(struct batch_track *track)
{
    if (!track->runner)
        return;
    queue_clear(track->runner);
    object_drop(&track->runner->object);
    track->runner = NULL;
}

static void close_command_buffer(struct objects *objects, struct object *object)
{
    (void)objects;
    struct command_buffer *batch = (struct command_buffer *)object;
    ARRAY_FOREACH (track, &batch->tracks) {
        drop_runner(track);
        object_drop(&track->recorded_for->object);
    }
    ARRAY_FREE(&batch->tracks);
    ARRAY_FOREACH (command, &batch->commands) {
        work_clear(&command->work);
        ARRAY_FREE(&command->follows);
    }
    ARRAY_FREE(&batch->commands);
    g_hash_table_destroy(batch->sync_points);
}

static const struct object_class command_buffer_class = {.size = sizeof(struct command_buffer),
                                                         .close = close_command_buffer};

static size_t track_of(struct command_buffer *batch, struct queue *queue)
{
    enum { MAX_TRACKS = 64 };
    for (size_t i = 0; i < batch->tracks.count; i++)
        if (batch->tracks.items[i].recorded_for == queue || i + 1 == MAX_TRACKS)
            return i;
    object_share(&queue->object);
    ARRAY_PUSH(&batch->tracks, (struct batch_track){.recorded_for = queue});
    return batch->tracks.count - 1;
}

/* clRemapCommandBufferKHR. A driver that maps by itself may choose other queues, but keeps the
 * order among the commands. */
static void copy_commands(struct model *model, struct command_buffer *copy,
                          const struct command_buffer *original)
{
    size_t given = copy->tracks.count;
    for (size_t i = given; given && i < original->tracks.count; i++) {
        struct queue *queue = copy->tracks.items[i % given].recorded_for;
        object_share(&queue->object);
        ARRAY_PUSH(&copy->tracks, (struct batch_track){.recorded_for = queue});
    }
    if (!given) {
        model->gaps[MODEL_GAP_QUEUE]++;
        return;
    }
    copy->is_updated = original->is_updated;
    ARRAY_FOREACH (command, &original->commands) {
        struct recorded twin = {.work = work_copy(&command->work),
                                .stack = command->stack,
                                .track = command->track,
                                .follows_unknown = command->follows_unknown,
                                .has_wait_list = command->has_wait_list};
        ARRAY_FOREACH (index, &command->follows)
            ARRAY_PUSH(&twin.follows, *index);
        ARRAY_PUSH(&copy->commands, twin);
    }
    objects_add_weight(&model->objects, &copy->object, original->object.weight);
}

void command_buffer_create(struct model *model, const struct trace_create *record)
{
    struct command_buffer *batch = (struct command_buffer *)objects_create(
        &model->objects, &command_buffer_class, record->object, site_of(model->record));
    batch->sync_points = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < record->queues.count; i++) {
        struct trace_handle handle = {TRACE_OBJECT_QUEUE, record->queues.items[i]};
        struct queue *queue = (struct queue *)objects_find(&model->objects, handle);
        if (queue)
            track_of(batch, queue);
    }
    const struct trace_handle *use = model->record->use_count ? model->record->uses : NULL;
    const struct object *original = use && use->type == TRACE_OBJECT_COMMAND_BUFFER
                                        ? objects_find(&model->objects, *use)
                                        : NULL;
    if (original && original != &batch->object && original->class == &command_buffer_class)
        copy_commands(model, batch, (const struct command_buffer *)original);
}

struct queue *command_buffer_queue(const struct command_buffer *batch)
{
    struct queue *queue = batch->tracks.count ? batch->tracks.items[0].recorded_for : NULL;
    return queue && queue->object.is_listed ? queue : NULL;
}

void command_buffer_record(struct model *model, struct command_buffer *batch, struct queue *queue,
                           struct work *work)
{
    const struct trace_enqueue *record = &model->record->enqueue;
    if (batch->commands.count == COMMAND_BUFFER_MAX_COMMANDS) {
        model->gaps[MODEL_GAP_COMMAND_BUFFER]++;
        return;
    }
    struct recorded command = {.work = *work,
                               .stack = model->record->stack,
                               .track = track_of(batch, queue),
                               .has_wait_list = record->waits.count > 0};
    *work = (struct work){0};
    for (size_t i = 0; i < record->waits.count; i++) {
        size_t number = GPOINTER_TO_SIZE(
            g_hash_table_lookup(batch->sync_points, GSIZE_TO_POINTER(record->waits.items[i])));
        if (number > 0)
            ARRAY_PUSH(&command.follows, number - 1);
        command.follows_unknown |= number == 0;
    }
    ARRAY_PUSH(&batch->commands, command);
    if (record->event)
        g_hash_table_insert(batch->sync_points, GSIZE_TO_POINTER(record->event),
                            GSIZE_TO_POINTER(batch->commands.count));
    objects_add_weight(&model->objects, &batch->object,
                       sizeof command + command.work.operands.capacity * sizeof(struct operand) +
                           (command.work.launch ? command.work.launch->weight : 0));
}

static void note_update(struct model *model, struct command_buffer *batch)
{
    model->gaps[MODEL_GAP_UPDATED]++;
    if (batch->is_updated)
        return;
    batch->is_updated = true;
    ARRAY_FOREACH (command, &batch->commands) {
        if (command->work.launch)
            command->work.launch->is_outdated = true;
        ARRAY_FOREACH (operand, &command->work.operands) {
            if (command->work.launch) {
                operand->needs_footprint = false;
                operand->doubt = "its command buffer was updated, which clrace does not follow";
            }
        }
    }
}

void command_buffer_change(struct model *model, const struct trace_change_command_buffer *record)
{
    struct command_buffer *batch =
        model_use(model, TRACE_OBJECT_COMMAND_BUFFER, record->command_buffer);
    if (!batch || model->record->status != 0)
        return;
    if (batch->last_change.batch)
        model_notify(model, NOTICE_BATCH_CHANGED, &batch->last_change);
    batch->last_change = (struct batch_change){&batch->object, site_of(model->record),
                                               model->record->return_ns, model->actor->stamp};
    if (record->updates)
        note_update(model, batch);
}

/* Replays on one in-order queue follow each other, so they can share a runner and its timeline. */
static void prepare_runner(struct batch_track *track, struct queue *host, struct event *start)
{
    if (track->runner && (track->runner->host != host || host->is_out_of_order))
        drop_runner(track);
    if (!track->runner) {
        struct queue *runner = (struct queue *)object_new(&queue_class, TRACE_OBJECT_QUEUE);
        object_share(&host->object);
        runner->host = host;
        runner->device = track->recorded_for->device;
        runner->context = host->context;
        runner->is_out_of_order = track->recorded_for->is_out_of_order;
        track->runner = runner;
    }
    event_store(&track->runner->gate, start);
}

/* All that the enqueue waits for, as a join that the recorded commands can follow. */
static struct event *copy_start(struct model *model, const struct event *event)
{
    struct event *start = event_new(EVENT_JOIN);
    event_tell_start(event, &start->order);
    start->has_failed = event->has_failed;
    ARRAY_FOREACH (blocker, &event->blockers)
        event_depend(model, start, *blocker, LINK_WAIT_LIST);
    event_seal(model, start);
    return start;
}

static struct event *replay_one(struct model *model, const struct command_buffer *batch,
                                const struct recorded *command, struct event **ends)
{
    struct work work = work_copy(&command->work);
    if (work.launch && !batch->is_updated)
        launch_check_arguments(model, work.launch);
    struct queue *runner = batch->tracks.items[command->track].runner;
    struct event *event = submit_begin(model, runner, &work, command->has_wait_list);
    event->command->recorded_stack = command->stack;
    event->command->has_event = true;
    if (command->follows_unknown)
        order_doubt(&event->order, model->now,
                    "a recorded command waits for one that clrace does not know");
    ARRAY_FOREACH (index, &command->follows)
        event_depend(model, event, ends[*index], LINK_WAIT_LIST);
    return event;
}

void command_buffer_replay(struct model *model, struct command_buffer *batch, struct event *event)
{
    struct event *start = copy_start(model, event);
    ARRAY_FOREACH (track, &batch->tracks)
        prepare_runner(track, event->command->queue, start);
    struct event **ends = alloc_zeroed(batch->commands.count, sizeof *ends);
    for (size_t i = 0; i < batch->commands.count; i++) {
        struct event *replayed = replay_one(model, batch, &batch->commands.items[i], ends);
        event_depend(model, replayed, start, LINK_WAIT_LIST);
        ends[i] = submit_end(model, replayed, 0);
        event_drop(replayed);
    }
    ARRAY_FOREACH (track, &batch->tracks)
        queue_cover(model, track->runner, event);
    for (size_t i = 0; i < batch->commands.count; i++)
        event_drop(ends[i]);
    free(ends);
    event_drop(start);
}
