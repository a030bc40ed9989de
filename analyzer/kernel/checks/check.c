/* Decides which checks a launch needs, and remembers their answers. */
#include "kernel/checks/check.h"

#include "kernel/checks/hazard.h"

enum {
    BARRIER_SLOTS = 64,
    /* Races are sought in a kernel's first few distinct launches, in more while they are cheap, and
     * in the first launch with each way of passing one buffer twice. */
    FEW_LAUNCHES = 4,
    MANY_LAUNCHES = 64,
    CHEAP_STEPS = 3000000,
    MAX_ALIASINGS = 16
};

struct answer {
    uint64_t key;
    bool is_known;
    struct hazards hazards;
};

struct checks {
    bool *waits;
    struct hazards spins;
    struct barriers barriers;
    struct answer barrier_answers[BARRIER_SLOTS];
    ARRAY(uint32_t) written; /* parameters */
    bool writes_shared;
    struct slice *race_slices[2]; /* by whether arguments alias */
    ARRAY(struct answer) race_answers;
    ARRAY(uint64_t) aliasings;
    int64_t race_steps;
    bool has_race_news, races_need_all_values;
    struct hazards verdict; /* borrows from the others */
};

static struct checks *checks_new(const struct kernel_code *code)
{
    const struct ir *ir = &code->ir;
    struct checks *checks = NEW(struct checks);
    checks->waits = alloc_zeroed(ir->blocks.count, sizeof *checks->waits);
    spin_check(code, checks->waits, &checks->spins);
    checks->barriers = barriers_find(ir, checks->waits);
    for (uint32_t object = 0; object < ir->objects.count; object++) {
        if (!(ir->objects.items[object].uses & IR_ANY_WRITE) || !ir_is_shared(ir, object))
            continue;
        checks->writes_shared = true;
        if (ir->objects.items[object].kind == IR_BUFFER)
            ARRAY_PUSH(&checks->written, object);
    }
    return checks;
}

void checks_free(struct checks *checks)
{
    if (!checks)
        return;
    hazards_free(&checks->spins);
    barriers_free(&checks->barriers);
    for (size_t i = 0; i < BARRIER_SLOTS; i++)
        hazards_free(&checks->barrier_answers[i].hazards);
    ARRAY_FOREACH (answer, &checks->race_answers)
        hazards_free(&answer->hazards);
    slice_free(checks->race_slices[0]);
    slice_free(checks->race_slices[1]);
    ARRAY_FREE(&checks->written);
    ARRAY_FREE(&checks->race_answers);
    ARRAY_FREE(&checks->aliasings);
    ARRAY_FREE(&checks->verdict.list);
    free(checks->waits);
    free(checks);
}

static void include(struct hazards *verdict, const struct hazards *more)
{
    ARRAY_FOREACH (hazard, &more->list)
        ARRAY_PUSH(&verdict->list, *hazard);
    if (!verdict->unchecked)
        verdict->unchecked = more->unchecked;
}

static void check_barriers(struct kernel_code *code, const struct kernel_launch *launch)
{
    struct checks *checks = code->checks;
    uint64_t key = launch ? slice_key(checks->barriers.slice, launch) : 0;
    struct answer *answer = &checks->barrier_answers[key % BARRIER_SLOTS];
    if (!answer->is_known || answer->key != key) {
        hazards_free(&answer->hazards);
        answer->key = key;
        answer->is_known = true;
        barriers_check(code, &checks->barriers, launch, &answer->hazards);
    }
    include(&checks->verdict, &answer->hazards);
}

struct aliasing {
    uint64_t pairs;     /* which arguments overlap; 0 for none */
    uint64_t distances; /* and how far apart they start */
};

static struct aliasing aliasing_of(const struct checks *checks, const struct kernel_launch *launch)
{
    struct aliasing aliasing = {0, 0};
    ARRAY_FOREACH (index, &checks->written) {
        if (*index >= launch->argument_count || launch->arguments[*index].form != KERNEL_ARG_MEMORY)
            continue;
        const struct kernel_argument *a = &launch->arguments[*index];
        for (size_t other = 0; other < launch->argument_count; other++) {
            const struct kernel_argument *b = &launch->arguments[other];
            if (b->form != KERNEL_ARG_MEMORY || b->storage != a->storage || a == b ||
                a->offset + a->size <= b->offset - b->slack ||
                b->offset + b->size <= a->offset - a->slack)
                continue;
            aliasing.pairs = key_with(aliasing.pairs, other << 32 | *index) | 1;
            aliasing.distances = key_with(aliasing.distances, a->offset - b->offset);
        }
    }
    return aliasing;
}

static bool is_new_aliasing(struct checks *checks, uint64_t pairs)
{
    ARRAY_FOREACH (known, &checks->aliasings)
        if (*known == pairs)
            return false;
    if (checks->aliasings.count == MAX_ALIASINGS)
        return false;
    ARRAY_PUSH(&checks->aliasings, pairs);
    return true;
}

static uint64_t race_key(const struct checks *checks, const struct slice *slice,
                         const struct kernel_launch *launch, struct aliasing aliasing)
{
    uint64_t key = key_with(key_with(slice_key(slice, launch), aliasing.pairs), aliasing.distances);
    for (size_t i = 0; checks->races_need_all_values && i < launch->argument_count; i++)
        key = key_with_argument(key, &launch->arguments[i]);
    return key;
}

static void check_races(struct kernel_code *code, const struct kernel_launch *launch)
{
    struct checks *checks = code->checks;
    struct aliasing aliasing = aliasing_of(checks, launch);
    size_t count = checks->race_answers.count;
    bool has_room = is_new_aliasing(checks, aliasing.pairs) || count < FEW_LAUNCHES ||
                    (count < MANY_LAUNCHES && checks->race_steps < CHEAP_STEPS);
    if (!has_room && !checks->has_race_news)
        return;
    struct slice **slice = &checks->race_slices[aliasing.pairs != 0];
    if (!*slice)
        *slice = race_slice(&code->ir, aliasing.pairs);
    uint64_t key = race_key(checks, *slice, launch, aliasing);
    ARRAY_FOREACH (answer, &checks->race_answers)
        if (answer->key == key) {
            include(&checks->verdict, &answer->hazards);
            return;
        }
    if (!has_room)
        return;
    struct hazards hazards = {0};
    struct race_effort effort = race_check(code, *slice, launch, &hazards);
    checks->race_steps += effort.steps;
    checks->races_need_all_values |= effort.used_stored_values;
    checks->has_race_news |= hazards.list.count || hazards.unchecked;
    ARRAY_PUSH(&checks->race_answers,
               (struct answer){race_key(checks, *slice, launch, aliasing), true, hazards});
    include(&checks->verdict, &hazards);
}

struct kernel_verdict kernel_check(struct kernel_code *code, const struct kernel_launch *launch)
{
    if (code->summary.obstacle)
        return (struct kernel_verdict){0};
    if (!code->checks)
        code->checks = checks_new(code);
    struct checks *checks = code->checks;
    checks->verdict.list.count = 0;
    checks->verdict.unchecked = NULL;
    if (checks->barriers.slice)
        check_barriers(code, launch);
    include(&checks->verdict, &checks->spins);
    if (launch && checks->writes_shared)
        check_races(code, launch);
    return (struct kernel_verdict){checks->verdict.list.items, checks->verdict.list.count,
                                   checks->verdict.unchecked};
}
