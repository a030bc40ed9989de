/* Random programs of several threads and queues, replayed and compared with the transitive closure
 * of their edges, which this file builds on its own from the table in docs/model.md. */
#include "rules/scene.h"

#include <stdio.h>

enum { PROGRAMS = 1500, STEPS = 70, THREADS = 4, QUEUES = 4, BUFFERS = 3, LOCKS = 2, BYTES = 8 };
enum { CALLBACK_ACTOR = THREADS + 1, MAX_NODES = 1024, MAX_COMMANDS = 2 * STEPS };

/* Each level has the edges of those before it. */
enum certainty { GUARANTEED, WITH_LUCKY_COVERS, OBSERVED, LEVELS };

struct edge {
    int from, to;
    enum certainty level;
};

struct node_set {
    uint64_t words[MAX_NODES / 64];
};

struct command {
    int entry, start, end;
    int queue, buffer;
    unsigned first, size;
    bool writes, is_barrier;
    uint32_t site;
};

struct event {
    handle handle;
    int node;
    bool is_unset;
};

struct program {
    struct scene *scene;
    struct random random;
    int node_count, last_return;
    ARRAY(struct edge) edges;
    int last_node[CALLBACK_ACTOR + 1];
    handle queues[QUEUES], buffers[BUFFERS];
    bool is_out_of_order[QUEUES];
    unsigned thread_count;
    struct scene_lock locks[LOCKS];
    int lock_nodes[LOCKS];
    struct command commands[MAX_COMMANDS];
    size_t command_count;
    ARRAY(struct event) events;
};

static unsigned pick(struct program *program, size_t limit)
{
    return random_below(&program->random, (uint32_t)limit);
}

static void link_nodes(struct program *program, int from, int to, enum certainty level)
{
    if (from)
        ARRAY_PUSH(&program->edges, (struct edge){from, to, level});
}

static int node_after(struct program *program, int from)
{
    assert_true(program->node_count + 1 < MAX_NODES);
    link_nodes(program, from, ++program->node_count, GUARANTEED);
    return program->node_count;
}

static bool has(const struct node_set *set, int node)
{
    return set->words[node / 64] >> node % 64 & 1;
}

static struct node_set ancestors(const struct program *program, int node, enum certainty level)
{
    struct node_set set = {0};
    set.words[node / 64] = 1ULL << node % 64;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = program->edges.count; i-- > 0;) {
            const struct edge *edge = &program->edges.items[i];
            if (edge->level <= level && has(&set, edge->to) && !has(&set, edge->from)) {
                set.words[edge->from / 64] |= 1ULL << edge->from % 64;
                grew = true;
            }
        }
    }
    return set;
}

static int step_host(struct program *program)
{
    int *last = &program->last_node[program->scene->actor];
    return *last = node_after(program, *last);
}

/* A call's entry or its return: calls do not overlap, so each follows the one before in time. */
static int step_call(struct program *program)
{
    int node = step_host(program);
    link_nodes(program, program->last_return, node, OBSERVED);
    return program->last_return = node;
}

static void cover(struct program *program, int queue, int entry, int target)
{
    struct node_set known = ancestors(program, entry, GUARANTEED);
    for (size_t i = 0; i < program->command_count; i++) {
        const struct command *command = &program->commands[i];
        if (command->queue == queue)
            link_nodes(program, command->end, target,
                       has(&known, command->entry) ? GUARANTEED : WITH_LUCKY_COVERS);
    }
}

/* Whether a wait for the node could return now. */
static bool can_end(const struct program *program, int node)
{
    struct node_set before = ancestors(program, node, WITH_LUCKY_COVERS);
    ARRAY_FOREACH (event, &program->events)
        if (event->is_unset && has(&before, event->node))
            return false;
    return true;
}

static struct event *pick_event(struct program *program)
{
    size_t count = program->events.count, recent = count < 6 ? count : 6;
    return count ? &program->events.items[count - 1 - pick(program, recent)] : NULL;
}

static void link_queue_order(struct program *program, const struct command *command)
{
    for (size_t i = 0; i < program->command_count; i++) {
        const struct command *earlier = &program->commands[i];
        if (earlier->queue == command->queue &&
            (earlier->is_barrier || !program->is_out_of_order[command->queue]))
            link_nodes(program, earlier->end, command->start, GUARANTEED);
    }
}

static void enqueue(struct program *program, enum trace_command kind)
{
    struct command command = {.queue = (int)pick(program, QUEUES),
                              .is_barrier = kind == TRACE_BARRIER};
    struct scene_command call = {.kind = kind, .queue = program->queues[command.queue]};
    command.entry = step_call(program);
    command.start = node_after(program, command.entry);
    int seen = command.end = node_after(program, command.start);
    link_queue_order(program, &command);
    unsigned waits = program->events.count && pick(program, 2) ? 1 + pick(program, 3) : 0;
    for (unsigned i = 0; i < waits; i++) {
        const struct event *event = pick_event(program);
        call.waits[i] = event->handle;
        link_nodes(program, event->node, command.start, GUARANTEED);
    }
    if (kind == TRACE_TRANSFER) {
        command.buffer = (int)pick(program, BUFFERS);
        command.first = pick(program, BYTES);
        command.size = 1 + pick(program, BYTES - command.first);
        command.writes = pick(program, 2);
        call.regions[0] = scene_bytes(program->buffers[command.buffer], command.first, command.size,
                                      command.writes);
        call.blocking = program->scene->actor != CALLBACK_ACTOR && pick(program, 6) == 0 &&
                        can_end(program, command.end);
    } else if (waits == 0 && program->is_out_of_order[command.queue]) {
        cover(program, command.queue, command.entry, command.start);
    } else if (waits == 0) {
        seen = node_after(program, command.entry);
        cover(program, command.queue, command.entry, seen);
        link_nodes(program, command.end, seen, WITH_LUCKY_COVERS);
    }
    call.wants_event = pick(program, 3) > 0;
    handle event = scene_enqueue(program->scene, call);
    command.site = program->scene->site;
    int returned = step_call(program);
    if (call.blocking)
        link_nodes(program, command.end, returned, GUARANTEED);
    if (event)
        ARRAY_PUSH(&program->events, (struct event){event, seen, false});
    program->commands[program->command_count++] = command;
}

static void finish(struct program *program)
{
    int queue = (int)pick(program, QUEUES);
    for (size_t i = 0; i < program->command_count; i++)
        if (program->commands[i].queue == queue && !can_end(program, program->commands[i].end))
            return;
    int entry = step_call(program);
    scene_finish(program->scene, program->queues[queue]);
    cover(program, queue, entry, step_call(program));
}

static void wait_or_poll(struct program *program)
{
    const struct event *event = pick_event(program);
    if (!event || !can_end(program, event->node))
        return;
    step_call(program);
    if (pick(program, 2))
        scene_wait(program->scene, event->handle);
    else
        scene_poll(program->scene, event->handle, CL_COMPLETE);
    link_nodes(program, event->node, step_call(program), GUARANTEED);
}

static void set_event(struct program *program, struct event *event)
{
    link_nodes(program, step_call(program), event->node, GUARANTEED);
    scene_set_event(program->scene, event->handle, CL_COMPLETE);
    event->is_unset = false;
    step_call(program);
}

static void set_or_create_event(struct program *program)
{
    ARRAY_FOREACH (event, &program->events) {
        if (event->is_unset && pick(program, 3) > 0) {
            set_event(program, event);
            return;
        }
    }
    step_call(program);
    ARRAY_PUSH(&program->events,
               (struct event){scene_user_event(program->scene), node_after(program, 0), true});
    step_call(program);
}

static void use_lock(struct program *program)
{
    unsigned lock = pick(program, LOCKS);
    int node = step_host(program);
    link_nodes(program, program->lock_nodes[lock], node, GUARANTEED);
    program->lock_nodes[lock] = node;
    scene_lock(program->scene, &program->locks[lock]);
    scene_unlock(program->scene, &program->locks[lock]);
}

static void run_callback(struct program *program)
{
    const struct event *event = pick_event(program);
    if (!event || !can_end(program, event->node))
        return;
    struct trace_handle on = {TRACE_OBJECT_EVENT, event->handle};
    program->last_node[CALLBACK_ACTOR] = step_call(program);
    handle id = scene_register(program->scene, TRACE_ON_EVENT, on);
    step_call(program);
    scene_callback(program->scene, CALLBACK_ACTOR,
                   (struct trace_callback){id, TRACE_ON_EVENT, on, 0}, 1);
    link_nodes(program, event->node, step_call(program), GUARANTEED);
    if (pick(program, 3) > 0)
        enqueue(program, TRACE_TRANSFER);
    else
        set_or_create_event(program);
}

static void generate(struct program *program)
{
    struct scene *scene = program->scene = scene_new();
    scene->options.findings.disabled[RULE_MISSING_FLUSH] = true;
    for (int i = 0; i < QUEUES; i++)
        program->queues[i] = scene_queue(scene, program->is_out_of_order[i] = pick(program, 2));
    for (int i = 0; i < BUFFERS; i++)
        program->buffers[i] = scene_buffer(scene, BYTES);
    program->thread_count = 1 + pick(program, THREADS);
    unsigned accesses = 3 + pick(program, 8);
    for (int step = 0; step < STEPS; step++) {
        scene->actor = 1 + pick(program, program->thread_count);
        static void (*const others[])(struct program *) = {finish,
                                                           finish,
                                                           wait_or_poll,
                                                           wait_or_poll,
                                                           wait_or_poll,
                                                           set_or_create_event,
                                                           use_lock,
                                                           use_lock,
                                                           use_lock,
                                                           use_lock,
                                                           set_or_create_event,
                                                           run_callback};
        unsigned choice = pick(program, COUNT_OF(others) + 2 + accesses);
        if (choice < COUNT_OF(others))
            others[choice](program);
        else if (choice < COUNT_OF(others) + 2)
            enqueue(program, pick(program, 2) ? TRACE_MARKER : TRACE_BARRIER);
        else
            enqueue(program, TRACE_TRANSFER);
    }
    scene->actor = 1;
    ARRAY_FOREACH (event, &program->events)
        if (event->is_unset)
            set_event(program, event);
}

static bool conflict(const struct command *a, const struct command *b)
{
    return a->size && b->size && a->buffer == b->buffer && (a->writes || b->writes) &&
           a->first < b->first + b->size && b->first < a->first + a->size;
}

static const struct finding *finding_for(const struct verdict *verdict, const struct command *a,
                                         const struct command *b)
{
    ARRAY_FOREACH (finding, &verdict->findings)
        if (finding->sites.items[0].stack->id == a->site &&
            finding->sites.items[1].stack->id == b->site)
            return finding;
    return NULL;
}

struct tally {
    size_t ordered, warnings, errors;
};

static void compare(const struct program *program, uint32_t seed, struct tally *tally)
{
    static struct node_set before[MAX_COMMANDS][LEVELS];
    const struct verdict *verdict = scene_analyse(program->scene);
    size_t explained = 0;
    for (size_t j = 0; j < program->command_count; j++) {
        const struct command *b = &program->commands[j];
        for (enum certainty level = 0; level < LEVELS; level++)
            before[j][level] = ancestors(program, b->start, level);
        for (size_t i = 0; i < j; i++) {
            const struct command *a = &program->commands[i];
            if (!conflict(a, b))
                continue;
            enum certainty ordered_at = GUARANTEED;
            while (ordered_at < LEVELS && !has(&before[j][ordered_at], a->end) &&
                   !has(&before[i][ordered_at], b->end))
                ordered_at++;
            const struct finding *finding = finding_for(verdict, a, b);
            bool is_error = finding && finding->severity == SEVERITY_ERROR;
            /* Where a cover is lucky in part, the model may give the benefit of the doubt. */
            bool agrees =
                is_error == (ordered_at == LEVELS) &&
                (ordered_at == WITH_LUCKY_COVERS || (finding != NULL) == (ordered_at > GUARANTEED));
            if (!agrees)
                fail_msg("seed %u: sites %u and %u are ordered at level %d, but gave %s", seed,
                         a->site, b->site, ordered_at,
                         is_error  ? "an error"
                         : finding ? "a warning"
                                   : "nothing");
            explained += finding != NULL;
            *(is_error ? &tally->errors : finding ? &tally->warnings : &tally->ordered) += 1;
        }
    }
    /* The programs freely wait for commands behind gated ones. */
    ARRAY_FOREACH (finding, &verdict->findings)
        explained += finding->rule == RULE_DEADLOCK && finding->fix.kind == FIX_GATE_APART;
    assert_int_equal(explained, verdict->findings.count);
}

static void replay_agrees_with_the_closure(void **state)
{
    (void)state;
    struct tally tally = {0};
    for (uint32_t seed = 1; seed <= PROGRAMS; seed++) {
        struct program *program = NEW(struct program);
        program->random = random_seeded(seed);
        generate(program);
        compare(program, seed, &tally);
        scene_free(program->scene);
        ARRAY_FREE(&program->edges);
        ARRAY_FREE(&program->events);
        free(program);
    }
    print_message("pairs: %zu ordered, %zu warnings, %zu errors\n", tally.ordered, tally.warnings,
                  tally.errors);
    assert_true(tally.ordered > PROGRAMS && tally.warnings > PROGRAMS && tally.errors > PROGRAMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(replay_agrees_with_the_closure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
