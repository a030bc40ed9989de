/* Random programs of several threads and queues, given to both the layer and the analyzer's model.
 * They must learn of each completion in the same call, and the live check may only warn of sets
 * that the model leaves unordered. */
#include "stand.h"

#include "model/model.h"
#include "rules/scene.h"

enum { PROGRAMS = 400, STEPS = 90, THREADS = 3, QUEUES = 3, LOCKS = 2, RECENT_EVENTS = 6 };
enum { CALLBACK_ACTOR = THREADS + 1, FIRST_HANDLE = 0x7000000 };

struct script {
    struct scene *scene;
    struct random random;
    bool waits; /* without waits, the live check is exact */
    handle last_handle, kernel, buffer, queues[QUEUES];
    ARRAY(handle) events, unset;
    struct scene_lock locks[LOCKS];
    char lock_addresses[LOCKS];
    struct stand_results layer;
};

static uint32_t pick(struct script *script, size_t limit)
{
    return random_below(&script->random, (uint32_t)limit);
}

static void tell_layer(const struct scene *scene, struct trace_record record)
{
    assert_true(scene->site < STAND_MOST_CALLS);
    record.actor = scene->actor;
    record.stack = scene->site;
    record.entry_ns = scene->entry_ns;
    record.return_ns = scene->latest[scene->actor];
    stand_call(&record);
}

static void act(struct script *script, struct trace_record record)
{
    scene_call(script->scene, "clCall", record);
    tell_layer(script->scene, record);
}

static handle new_handle(struct script *script)
{
    return FIRST_HANDLE + 64 * ++script->last_handle;
}

static handle create(struct script *script, enum trace_object type, struct trace_create what)
{
    what.object = (struct trace_handle){type, new_handle(script)};
    what.context = script->scene->context;
    act(script, (struct trace_record){.kind = TRACE_CREATE, .create = what});
    return what.object.address;
}

static handle pick_event(struct script *script)
{
    size_t count = script->events.count;
    return script->events
        .items[count - 1 - pick(script, count < RECENT_EVENTS ? count : RECENT_EVENTS)];
}

static void create_user_event(struct script *script)
{
    handle event = create(script, TRACE_OBJECT_EVENT, (struct trace_create){.is_user_event = true});
    ARRAY_PUSH(&script->events, event);
    ARRAY_PUSH(&script->unset, event);
}

/* So that the wait that follows can return. */
static void set_user_events(struct script *script)
{
    uint32_t waiter = script->scene->actor;
    ARRAY_FOREACH (event, &script->unset) {
        script->scene->actor = 1 + pick(script, THREADS);
        act(script,
            (struct trace_record){.kind = TRACE_SET_USER_EVENT, .event_status = {.event = *event}});
    }
    script->unset.count = 0;
    script->scene->actor = waiter;
}

static void enqueue(struct script *script)
{
    static const enum trace_command kinds[] = {TRACE_TRANSFER, TRACE_TRANSFER, TRACE_TRANSFER,
                                               TRACE_MARKER, TRACE_BARRIER};
    handle waits[] = {pick_event(script), pick_event(script)};
    struct trace_region region = scene_bytes(script->buffer, 0, 1, false);
    struct trace_enqueue command = {.command = kinds[pick(script, COUNT_OF(kinds))],
                                    .queue = script->queues[pick(script, QUEUES)],
                                    .waits = {waits, pick(script, 2) ? 1 + pick(script, 2) : 0},
                                    .event = pick(script, 3) ? new_handle(script) : 0,
                                    .regions = &region};
    command.region_count = command.command == TRACE_TRANSFER && pick(script, 4);
    command.blocking = script->waits && command.command == TRACE_TRANSFER && !pick(script, 8);
    if (command.blocking)
        set_user_events(script);
    act(script, (struct trace_record){.kind = TRACE_ENQUEUE, .enqueue = command});
    if (command.event)
        ARRAY_PUSH(&script->events, command.event);
}

static void run_callback(struct script *script, handle event)
{
    struct trace_register_callback on = {
        new_handle(script), TRACE_ON_EVENT, {TRACE_OBJECT_EVENT, event}, CL_COMPLETE};
    act(script, (struct trace_record){.kind = TRACE_REGISTER_CALLBACK, .register_callback = on});
    struct trace_callback callback = {on.callback, on.kind, on.object, CL_COMPLETE};
    scene_callback(script->scene, CALLBACK_ACTOR, callback, 0);
    tell_layer(script->scene, (struct trace_record){.kind = TRACE_CALLBACK, .callback = callback});
}

static void wait_somehow(struct script *script)
{
    if (!script->waits)
        return;
    set_user_events(script);
    handle events[] = {pick_event(script), pick_event(script)};
    const struct trace_record ways[] = {
        {.kind = TRACE_FINISH, .queue = script->queues[pick(script, QUEUES)]},
        {.kind = TRACE_WAIT, .events = {events, 1 + pick(script, 2)}},
        {.kind = TRACE_POLL, .event_status = {events[0], CL_COMPLETE}},
        {.kind = TRACE_POLL, .event_status = {events[0], CL_RUNNING}}};
    uint32_t way = pick(script, COUNT_OF(ways) + 1);
    if (way < COUNT_OF(ways))
        act(script, ways[way]);
    else
        run_callback(script, events[0]);
}

static void use_lock(struct script *script)
{
    uint32_t lock = pick(script, LOCKS);
    scene_lock(script->scene, &script->locks[lock]);
    scene_unlock(script->scene, &script->locks[lock]);
    stand_lock_and_unlock(script->scene->actor, &script->lock_addresses[lock]);
}

static void set_argument(struct script *script)
{
    act(script, (struct trace_record){.kind = TRACE_SET_ARG,
                                      .set_arg = {script->kernel, 0, TRACE_ARG_NULL, 4, {0}}});
}

static void generate(struct script *script)
{
    static void (*const steps[])(struct script *) = {
        enqueue,      enqueue,      enqueue,  enqueue,  enqueue,      enqueue,
        wait_somehow, wait_somehow, use_lock, use_lock, set_argument, create_user_event};
    script->scene = scene_new();
    stand_begin(&script->layer);
    for (size_t i = 0; i < QUEUES; i++) {
        struct trace_queue queue = {script->scene->device,
                                    pick(script, 2) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0};
        script->queues[i] =
            create(script, TRACE_OBJECT_QUEUE, (struct trace_create){.queue = queue});
    }
    script->buffer = create(script, TRACE_OBJECT_MEMORY, (struct trace_create){.memory.size = 1});
    script->kernel = create(script, TRACE_OBJECT_KERNEL,
                            (struct trace_create){.kernel.name = writer_text("work")});
    create_user_event(script);
    for (size_t step = 0; step < STEPS; step++) {
        script->scene->actor = 1 + pick(script, THREADS);
        steps[pick(script, COUNT_OF(steps))](script);
    }
    writer_close(script->scene->writer);
    script->scene->writer = NULL;
}

struct tally {
    size_t completed, pending, warned, ordered;
};

struct comparison {
    const struct script *script;
    uint32_t seed;
    struct tally *tally;
    struct model model;
    struct command *commands[STAND_MOST_CALLS];
    struct latest_set {
        uint32_t call;
        struct stamp stamp;
    } sets[THREADS + 1];
};

static void keep_command(void *context, enum notice notice, void *subject)
{
    struct comparison *comparison = context;
    const struct trace_record *record = comparison->model.record;
    if (notice == NOTICE_ENQUEUED && record->enqueue.region_count)
        comparison->commands[record->stack] = command_share(((struct event *)subject)->command);
}

static void compare_commands(const struct comparison *comparison, uint32_t call)
{
    for (uint32_t i = 1; i <= call; i++) {
        if (!comparison->commands[i])
            continue;
        uint32_t told_by = comparison->script->layer.completed_by[i];
        bool is_complete = command_has_completed(comparison->commands[i]);
        if (is_complete != (told_by && told_by <= call))
            fail_msg("seed %u: after call %u, only the %s takes command %u for complete",
                     comparison->seed, call, is_complete ? "model" : "layer", i);
        ++*(is_complete ? &comparison->tally->completed : &comparison->tally->pending);
    }
}

static void compare_sets(struct comparison *comparison, const struct trace_record *record)
{
    const struct actor *actor = comparison->model.actor;
    for (uint32_t other = 1; other <= THREADS; other++) {
        const struct latest_set *set = &comparison->sets[other];
        if (other == record->actor || !set->call)
            continue;
        bool is_ordered = actor_knows(actor, set->stamp);
        bool has_warned = comparison->script->layer.is_unordered[set->call][record->stack];
        if (has_warned ? is_ordered : !is_ordered && !comparison->script->waits)
            fail_msg("seed %u: the live check %s of sets %u and %u", comparison->seed,
                     has_warned ? "warns" : "does not warn", set->call, record->stack);
        comparison->tally->warned += has_warned;
        comparison->tally->ordered += is_ordered;
    }
    comparison->sets[record->actor] = (struct latest_set){record->stack, actor->stamp};
}

static void compare(const struct script *script, uint32_t seed, struct tally *tally)
{
    struct comparison *comparison = NEW(struct comparison);
    *comparison = (struct comparison){script, seed, tally,
                                      .model = {.listen = keep_command, .listener = comparison}};
    char *error = NULL;
    struct trace *trace = trace_open(script->scene->path, &error);
    assert_non_null(trace);
    for (struct trace_step step; trace_next(trace, &step);) {
        model_step(&comparison->model, &step);
        if (step.returns)
            compare_commands(comparison, step.record->stack);
        else if (step.record->kind == TRACE_SET_ARG)
            compare_sets(comparison, step.record);
    }
    for (size_t i = 0; i < STAND_MOST_CALLS; i++)
        command_drop(comparison->commands[i]);
    model_free(&comparison->model);
    trace_close(trace);
    free(comparison);
}

static void the_layer_agrees_with_the_model(void **state)
{
    (void)state;
    struct tally tally = {0};
    for (uint32_t seed = 1; seed <= PROGRAMS; seed++) {
        struct script *script = NEW(struct script);
        script->random = random_seeded(seed);
        script->waits = seed % 5;
        generate(script);
        compare(script, seed, &tally);
        scene_free(script->scene);
        ARRAY_FREE(&script->events);
        ARRAY_FREE(&script->unset);
        free(script);
    }
    assert_true(tally.completed > PROGRAMS && tally.pending > PROGRAMS);
    assert_true(tally.warned > PROGRAMS && tally.ordered > PROGRAMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_layer_agrees_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
