/* Decides which checks a launch needs, and remembers their answers. */
#include "kernel/checks/check.h"

#include "kernel/abstract/shift.h"
#include "kernel/checks/barrier.h"
#include "kernel/checks/entered.h"
#include "kernel/checks/race.h"
#include "kernel/checks/settle.h"

enum {
    SLOTS = 64,
    /* Each launch that is too long to settle halves what the kernel's next one may take. */
    MOST_SETTLING_STEPS = 4000000,
    FEWEST_SETTLING_STEPS = 20000,
    /* Where races stay open, a sample is taken of a kernel's first few distinct launches, of more
     * while they are cheap, and of the first launch with each way of passing one buffer twice. */
    FEW_LAUNCHES = 4,
    MANY_LAUNCHES = 64,
    CHEAP_STEPS = 3000000,
    MAX_ALIASINGS = 16
};

/* What a launch gives, by the slices of its barriers and spin loops. */
struct flow_answer {
    uint64_t key;
    struct hazards hazards;
    uint32_t entered_spins;
};

struct settled_answer {
    uint64_t key;
    struct settlement settlement;
};

struct race_answer {
    uint64_t key;
    struct hazards hazards;
    struct race_outcome outcome;
};

struct checks {
    bool *waits;
    struct hazards spins;
    struct slice *spin_slice;
    struct barriers barriers;
    struct flow_answer *flow_answers[SLOTS];

    struct slice *settle_slice;
    int64_t settling_steps;
    struct settled_answer *settled_answers[SLOTS];
    struct shift flawless; /* of a launch in which nothing was found or left open */

    ARRAY(uint32_t) written;      /* parameters */
    struct slice *race_slices[2]; /* by whether arguments alias */
    ARRAY(struct race_answer) race_answers;
    ARRAY(uint64_t) aliasings;
    int64_t race_steps;
    bool races_need_all_values;

    struct hazards verdict; /* borrows from the others */
};

static struct checks *checks_new(const struct kernel_code *code)
{
    const struct ir *ir = &code->ir;
    struct checks *checks = NEW(struct checks);
    checks->waits = alloc_zeroed(ir->blocks.count, sizeof *checks->waits);
    spin_check(code, checks->waits, &checks->spins);
    if (checks->spins.list.count)
        checks->spin_slice = entered_slice(ir, checks->waits);
    checks->barriers = barriers_find(ir, checks->waits);
    checks->settling_steps = MOST_SETTLING_STEPS;
    for (uint32_t object = 0; object < ir->header.parameter_count; object++)
        if (ir->objects.items[object].kind == IR_BUFFER &&
            ir->objects.items[object].uses & IR_ANY_WRITE)
            ARRAY_PUSH(&checks->written, object);
    return checks;
}

void checks_free(struct checks *checks)
{
    if (!checks)
        return;
    hazards_free(&checks->spins);
    barriers_free(&checks->barriers);
    for (size_t i = 0; i < SLOTS; i++) {
        if (checks->flow_answers[i])
            hazards_free(&checks->flow_answers[i]->hazards);
        if (checks->settled_answers[i])
            hazards_free(&checks->settled_answers[i]->settlement.hazards);
        free(checks->flow_answers[i]);
        free(checks->settled_answers[i]);
    }
    ARRAY_FOREACH (answer, &checks->race_answers)
        hazards_free(&answer->hazards);
    shift_free(&checks->flawless);
    slice_free(checks->spin_slice);
    slice_free(checks->settle_slice);
    slice_free(checks->race_slices[0]);
    slice_free(checks->race_slices[1]);
    ARRAY_FREE(&checks->written);
    ARRAY_FREE(&checks->race_answers);
    ARRAY_FREE(&checks->aliasings);
    ARRAY_FREE(&checks->verdict.list);
    ARRAY_FREE(&checks->verdict.questions);
    free(checks->waits);
    free(checks);
}

/* Rules that are open, or count as settled, in the verdict take no further question. */
static void include(struct hazards *verdict, const struct hazards *more)
{
    ARRAY_FOREACH (hazard, &more->list)
        ARRAY_PUSH(&verdict->list, *hazard);
    ARRAY_FOREACH (question, &more->questions) {
        rule_set rules = question->rules & ~verdict->open_rules;
        verdict->open_rules |= rules;
        ARRAY_FOREACH (known, &verdict->questions)
            if (rules && !strcmp(known->subject, question->subject)) {
                known->rules |= rules;
                rules = 0;
            }
        if (rules)
            ARRAY_PUSH(&verdict->questions,
                       (struct open_question){rules, question->subject, question->place});
    }
}

static uint64_t key_of(const struct slice *slice, const struct kernel_launch *launch)
{
    return slice && launch ? slice_key(slice, launch) : 0;
}

static void check_flow(struct kernel_code *code, const struct kernel_launch *launch)
{
    struct checks *checks = code->checks;
    uint64_t key = key_with(key_with(!launch, key_of(checks->barriers.slice, launch)),
                            key_of(checks->spin_slice, launch));
    struct flow_answer **slot = &checks->flow_answers[key % SLOTS], *answer = *slot;
    if (!answer || answer->key != key) {
        answer = *slot = answer ? answer : NEW(struct flow_answer);
        hazards_free(&answer->hazards);
        answer->key = key;
        barriers_check(code, &checks->barriers, launch, &answer->hazards);
        answer->entered_spins = checks->spin_slice && launch
                                    ? entered_check(code, checks->spin_slice, checks->waits, launch)
                                    : UINT32_MAX;
    }
    include(&checks->verdict, &answer->hazards);
    for (size_t i = 0; i < checks->spins.list.count; i++)
        if (answer->entered_spins >> i & 1)
            ARRAY_PUSH(&checks->verdict.list, checks->spins.list.items[i]);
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

static uint64_t aliased_key(const struct slice *slice, const struct kernel_launch *launch,
                            struct aliasing aliasing)
{
    uint64_t key = slice_key(slice, launch);
    return aliasing.pairs ? key_with(key_with(key, aliasing.pairs), aliasing.distances) : key;
}

static const struct settlement *settle(struct kernel_code *code, const struct kernel_launch *launch,
                                       struct aliasing aliasing)
{
    struct checks *checks = code->checks;
    if (!checks->settle_slice)
        checks->settle_slice = settle_slice(&code->ir);
    static const struct settlement flawless;
    struct shift_question question = {checks->settle_slice, launch, IR_NONE, 0, 0};
    if (!aliasing.pairs && shift_covers(&checks->flawless, &question))
        return &flawless;
    uint64_t key = aliased_key(checks->settle_slice, launch, aliasing);
    struct settled_answer **slot = &checks->settled_answers[key % SLOTS], *answer = *slot;
    if (answer && answer->key == key)
        return &answer->settlement;
    answer = *slot = answer ? answer : NEW(struct settled_answer);
    hazards_free(&answer->settlement.hazards);
    *answer = (struct settled_answer){.key = key};
    settle_launch(code, checks->settle_slice, launch, aliasing.pairs, checks->settling_steps,
                  &answer->settlement);
    if (answer->settlement.ran_out && checks->settling_steps / 2 >= FEWEST_SETTLING_STEPS)
        checks->settling_steps /= 2;
    const struct hazards *hazards = &answer->settlement.hazards;
    if (!aliasing.pairs && !hazards->list.count && !hazards->open_rules)
        shift_learn(&checks->flawless, &question, NULL, &code->interpreter->machine,
                    answer->settlement.steps);
    return &answer->settlement;
}

static uint64_t race_key(const struct checks *checks, const struct slice *slice,
                         const struct kernel_launch *launch, struct aliasing aliasing)
{
    uint64_t key = aliased_key(slice, launch, aliasing);
    for (size_t i = 0; checks->races_need_all_values && i < launch->argument_count; i++)
        key = key_with_argument(key, &launch->arguments[i]);
    return key;
}

/* NULL if the kernel has had its share of samples. */
static const struct race_answer *sample_races(struct kernel_code *code,
                                              const struct sample_request *request,
                                              struct aliasing aliasing)
{
    struct checks *checks = code->checks;
    struct slice **slice = &checks->race_slices[aliasing.pairs != 0];
    if (!*slice)
        *slice = race_slice(&code->ir, aliasing.pairs);
    uint64_t key = race_key(checks, *slice, request->launch, aliasing);
    ARRAY_FOREACH (answer, &checks->race_answers)
        if (answer->key == key)
            return answer;
    size_t count = checks->race_answers.count;
    bool is_worthwhile = request->suspect_count || checks->race_steps < CHEAP_STEPS;
    if (!is_new_aliasing(checks, aliasing.pairs) &&
        count >= (is_worthwhile ? MANY_LAUNCHES : FEW_LAUNCHES))
        return NULL;
    struct race_answer answer = {0};
    answer.outcome = race_check(code, *slice, request, &answer.hazards);
    checks->race_steps += answer.outcome.steps;
    checks->races_need_all_values |= answer.outcome.used_stored_values;
    answer.key = race_key(checks, *slice, request->launch, aliasing);
    ARRAY_PUSH(&checks->race_answers, answer);
    return &checks->race_answers.items[count];
}

/* Gives whether the data could turn a warning into an error. */
static bool check_memory(struct kernel_code *code, const struct kernel_launch *launch)
{
    struct hazards *verdict = &code->checks->verdict;
    struct aliasing aliasing = aliasing_of(code->checks, launch);
    const struct settlement *settlement = settle(code, launch, aliasing);
    const struct race_answer *sampled = NULL;
    if (settlement->hazards.open_rules & RULE_BIT(RULE_WORK_ITEM_RACE))
        sampled = sample_races(
            code, &(struct sample_request){launch, settlement->suspects, settlement->suspect_count},
            aliasing);
    if (sampled)
        include(verdict, &sampled->hazards);
    if (sampled && sampled->outcome.is_whole)
        verdict->open_rules |= RULE_BIT(RULE_WORK_ITEM_RACE);
    include(verdict, &settlement->hazards);
    return sampled && sampled->outcome.lacks_stored_values;
}

struct kernel_verdict kernel_check(struct kernel_code *code, const struct kernel_launch *launch)
{
    if (code->summary.obstacle)
        return (struct kernel_verdict){0};
    if (!code->checks)
        code->checks = checks_new(code);
    struct checks *checks = code->checks;
    struct hazards *verdict = &checks->verdict;
    verdict->list.count = verdict->questions.count = verdict->open_rules = 0;
    if (checks->barriers.slice || checks->barriers.unfollowed || checks->spin_slice)
        check_flow(code, launch);
    bool has_weak_warning = launch && check_memory(code, launch);
    return (struct kernel_verdict){verdict->list.items, verdict->list.count,
                                   verdict->questions.items, verdict->questions.count,
                                   has_weak_warning};
}
