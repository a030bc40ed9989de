/* release-before-user-event: the last release of an object that a gated command uses. */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/wording.h"

/* The commands that used one object and were held by a user event. Some may have started since. */
struct gated_uses {
    uint64_t object; /* its type and number */
    ARRAY(struct event *) events;
    size_t next_pruning;
    UT_hash_handle hh;
};

struct gated_objects {
    struct gated_uses *table;
    size_t next_pruning;
};

static uint64_t key_of(const struct object *object)
{
    return (uint64_t)object->type << 32 | object->number;
}

static void destroy(struct gated_uses *uses)
{
    ARRAY_FOREACH (event, &uses->events)
        event_drop(*event);
    ARRAY_FREE(&uses->events);
    free(uses);
}

static void drop_started(struct gated_uses *uses)
{
    size_t kept = 0;
    ARRAY_FOREACH (event, &uses->events) {
        if ((*event)->is_resolved)
            event_drop(*event);
        else
            uses->events.items[kept++] = *event;
    }
    uses->events.count = kept;
    uses->next_pruning = 2 * kept;
}

static void prune(struct gated_objects *objects)
{
    enum { LEAST_GROWTH = 64 };
    for (struct gated_uses *uses = objects->table, *next; uses && objects->table; uses = next) {
        next = uses->hh.next;
        drop_started(uses);
        if (uses->events.count == 0) {
            HASH_DELETE(hh, objects->table, uses);
            destroy(uses);
        }
    }
    objects->next_pruning = 2 * (size_t)HASH_COUNT(objects->table) + LEAST_GROWTH;
}

static void add_use(struct gated_objects *objects, const struct object *object, struct event *event)
{
    if (!object)
        return;
    uint64_t key = key_of(object);
    struct gated_uses *uses;
    TABLE_FIND(objects->table, &key, uses);
    if (!uses) {
        uses = NEW(struct gated_uses);
        uses->object = key;
        TABLE_ADD(objects->table, object, uses);
    }
    if (uses->events.count > uses->next_pruning)
        drop_started(uses);
    ARRAY_PUSH(&uses->events, event_share(event));
}

static __attribute__((noinline)) void add_uses(struct model *model, struct gated_objects *objects,
                                               struct event *event)
{
    const struct queue *queue = queue_visible(event->command->queue);
    if (HASH_COUNT(objects->table) > objects->next_pruning)
        prune(objects);
    add_use(objects, &queue->object, event);
    add_use(objects, objects_find_any(&model->objects, queue->context), event);
    if (event->command->kind == TRACE_LAUNCH || event->command->kind == TRACE_RUN_COMMAND_BUFFER)
        add_use(objects, objects_find_any(&model->objects, model->record->enqueue.object), event);
    ARRAY_FOREACH (operand, &event->work.operands)
        for (const struct memory *memory = operand->memory; memory && !memory_is_allocation(memory);
             memory = memory->parent)
            add_use(objects, &memory->object, event);
}

static void on_enqueued(struct rules *rules, void *state, const struct event *event)
{
    if (event->gate)
        add_uses(&rules->model, state, (struct event *)event);
}

static void report(struct rules *rules, const struct object *object, const struct command *command,
                   const struct object *gate)
{
    struct findings *findings = &rules->findings;
    struct finding_key key = {
        RULE_RELEASE_BEFORE_USER_EVENT, {object->released.stack, command->site.stack}, 0};
    struct finding *finding = findings_add_many(findings, key, SEVERITY_WARNING, 1);
    if (!finding)
        return;
    finding_add_call(findings, finding, "release", object->released.function, object->released);
    finding_add_object(findings, finding, object);
    finding_add_gated(findings, finding, command, gate);
    finding_explain(finding,
                    phrase(findings,
                           "%s is released while a command that uses it waits for a user event",
                           phrase_object(findings, object)),
                    "OpenCL leaves it undefined to release anything but events before the user "
                    "events in a wait list are set, although most drivers keep the object.",
                    (struct fix){.kind = FIX_SET_BEFORE_OTHER_RELEASE,
                                 .first = fix_call_at(findings, gate->created.stack),
                                 .second = fix_call_at(findings, object->released.stack)});
}

static __attribute__((noinline)) void check_release(struct rules *rules,
                                                    struct gated_objects *objects)
{
    const struct object *object =
        objects_find(&rules->model.objects, rules->model.record->reference.object);
    if (!object || object->retained || object->is_adopted ||
        object->released.time_ns != rules->model.now)
        return;
    uint64_t key = key_of(object);
    struct gated_uses *uses;
    TABLE_FIND(objects->table, &key, uses);
    if (!uses)
        return;
    ARRAY_FOREACH (event, &uses->events) {
        const struct event *gate = (*event)->has_failed ? NULL : event_find_gate(*event);
        if (gate && gate->owner->created.time_ns > rules->model.unmodelled_ns) {
            report(rules, object, (*event)->command, gate->owner);
            break;
        }
    }
    HASH_DELETE(hh, objects->table, uses);
    destroy(uses);
}

static void on_call(struct rules *rules, void *state)
{
    struct gated_objects *objects = state;
    if (objects->table && rules->model.record->kind == TRACE_RELEASE)
        check_release(rules, objects);
}

static void on_end(struct rules *rules, void *state)
{
    (void)rules;
    struct gated_objects *objects = state;
    TABLE_CLEAR(objects->table, destroy);
}

const struct checker release_before_user_event_checker = {
    .state_size = sizeof(struct gated_objects),
    .on_call = on_call,
    .on_enqueued = on_enqueued,
    .on_end = on_end,
};
