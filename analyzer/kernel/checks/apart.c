#include "kernel/checks/apart.h"

#include "kernel/checks/equations.h"

enum { SAME_BYTE, OTHER_OWNER, SAME_GROUP };
enum { MAX_MEETINGS = 16 };

/* What two work-items must differ in for their accesses to be unordered. */
enum owner { OWNER_ANY, OWNER_ITEM, OWNER_GROUP };

/* An entry, laid out for sorting. Only entries of one arena can meet. */
struct hull {
    const struct ledger_entry *entry;
    uint64_t arena[3];
    int64_t first, end;
};

typedef ARRAY(const struct hull *) hull_list;

struct comparison {
    const struct ledger *ledger;
    int64_t *steps;
    struct suspects suspects;
    unsigned meetings;
};

/* The factor of each id in a number that is unique to a group, or to a work-item. */
static wide weight_of(const struct grid *grid, unsigned id, enum owner owner)
{
    wide weight = owner == OWNER_ITEM || (owner == OWNER_GROUP && id >= GROUP_IDS);
    for (unsigned below = owner == OWNER_ITEM ? 0 : GROUP_IDS; below < id; below++)
        weight *= below < GROUP_IDS ? grid->local[below] : grid->groups[below - GROUP_IDS];
    return weight;
}

/* Adds an entry's unknowns, its axes first, and takes its constants off the sums. */
static void add_side(struct equations *equations, const struct ledger *ledger,
                     const struct ledger_entry *entry, enum owner owner, int sign)
{
    const struct box *box = &ledger->boxes.items[entry->box];
    const enum owner owners[CONDITIONS] = {
        [OTHER_OWNER] = owner, [SAME_GROUP] = entry->is_local ? OWNER_GROUP : OWNER_ANY};
    for (unsigned row = 0; row < CONDITIONS; row++) {
        wide constant = row == SAME_BYTE ? entry->start : 0;
        for (unsigned id = 0; owners[row] && id < IDS; id++)
            constant += weight_of(&ledger->grid, id, owners[row]) * box->origin[id];
        equations->sums[row].low -= sign * constant;
        equations->sums[row].high -= sign * constant;
    }
    for (unsigned axis = 0; axis < box->axis_count; axis++) {
        struct unknown *unknown = &equations->unknowns[equations->count++];
        unknown->count = box->axes[axis].count;
        for (unsigned row = 0; row < CONDITIONS; row++)
            unknown->factors[row] =
                sign * (row == SAME_BYTE
                            ? entry->slopes[axis]
                            : weight_of(&ledger->grid, box->axes[axis].id, owners[row]) *
                                  box->axes[axis].step);
    }
    for (unsigned level = 0; level < ENTRY_REPEATS; level++)
        if (entry->repeats[level].count > 1)
            equations->unknowns[equations->count++] =
                (struct unknown){{[SAME_BYTE] = sign * (wide)entry->repeats[level].stride},
                                 entry->repeats[level].count};
}

static void add_suspect(struct comparison *comparison, const struct ledger_entry *entry,
                        const uint64_t *solution)
{
    struct suspects *suspects = &comparison->suspects;
    const struct box *box = &comparison->ledger->boxes.items[entry->box];
    struct group group = box_first_group(box);
    for (unsigned axis = 0; axis < box->axis_count; axis++)
        if (box->axes[axis].id >= GROUP_IDS)
            group.id[box->axes[axis].id - GROUP_IDS] += solution[axis] * box->axes[axis].step;
    for (size_t i = 0; i < suspects->group_count; i++)
        if (!memcmp(&suspects->groups[i], &group, sizeof group))
            return;
    if (suspects->group_count < MAX_SUSPECTS)
        suspects->groups[suspects->group_count++] = group;
}

/* Whether a work-item at `a` can meet one at `b` whose owner has a lower number. */
static enum solvability meet(struct comparison *comparison, const struct ledger_entry *a,
                             const struct ledger_entry *b, enum owner owner)
{
    struct equations equations;
    equations.count = 0;
    equations.sums[SAME_BYTE] = (struct bounds){1 - a->size, b->size - 1};
    equations.sums[OTHER_OWNER] = (struct bounds){owner != OWNER_ANY, (wide)1 << 100};
    equations.sums[SAME_GROUP] = (struct bounds){0, 0};
    add_side(&equations, comparison->ledger, a, owner, 1);
    unsigned first_of_b = equations.count;
    add_side(&equations, comparison->ledger, b, owner, -1);
    uint64_t solution[MAX_UNKNOWNS];
    enum solvability outcome = equations_solve(&equations, solution, comparison->steps);
    if (outcome == SOLVABLE && !a->doubt && !b->doubt) {
        add_suspect(comparison, a, solution);
        add_suspect(comparison, b, solution + first_of_b);
    }
    return outcome;
}

/* The usual case, as with a[id]: both give each work-item the same place, and every axis leaps over
 * all that the less steep ones reach. */
static bool keep_to_own_places(const struct box *box, const struct ledger_entry *a,
                               const struct ledger_entry *b)
{
    if (a->box != b->box || a->start != b->start || a->size != b->size ||
        memcmp(a->slopes, b->slopes, sizeof a->slopes) != 0)
        return false;
    for (unsigned level = 0; level < ENTRY_REPEATS; level++)
        if (a->repeats[level].count > 1 || b->repeats[level].count > 1)
            return false;
    for (unsigned axis = 0; axis < box->axis_count; axis++) {
        int64_t reach = a->size;
        for (unsigned other = 0; other < box->axis_count; other++)
            if (other != axis && llabs(a->slopes[other]) <= llabs(a->slopes[axis]))
                reach += llabs(a->slopes[other]) * (int64_t)(box->axes[other].count - 1);
        if (llabs(a->slopes[axis]) < reach)
            return false;
    }
    return true;
}

static void compare(struct comparison *comparison, const struct ledger_entry *a,
                    const struct ledger_entry *b)
{
    const struct ledger *ledger = comparison->ledger;
    bool has_copy = (a->op->flags | b->op->flags) & IR_PER_GROUP;
    bool are_parted = (a->last_phase < b->first_phase || b->last_phase < a->first_phase) &&
                      !ledger->doubtful_barrier;
    if ((ir_is_fully_atomic(a->op) && ir_is_fully_atomic(b->op)) ||
        (a->is_local && (are_parted || (has_copy && a == b))))
        return;
    if (!has_copy && keep_to_own_places(&ledger->boxes.items[a->box], a, b))
        return;
    enum owner owner = (are_parted && !grid_is_open(&ledger->grid)) || (has_copy && a == b)
                           ? OWNER_GROUP
                       : has_copy || a->box != b->box ? OWNER_ANY
                                                      : OWNER_ITEM;
    enum solvability outcome = meet(comparison, a, b, owner);
    if (outcome == UNSOLVABLE && owner != OWNER_ANY && a != b)
        outcome = meet(comparison, b, a, owner);
    if (outcome == UNSOLVABLE)
        return;
    if (!comparison->meetings++) {
        comparison->suspects.entry = b->doubt || (!a->doubt && b->op->uses & IR_ANY_WRITE) ? b : a;
        comparison->suspects.is_solved = outcome == SOLVABLE;
    }
}

static bool is_over(const struct comparison *comparison)
{
    return *comparison->steps < 0 || comparison->meetings >= MAX_MEETINGS;
}

/* Drops those that end before the hull, and compares it with the rest. */
static void compare_with(struct comparison *comparison, hull_list *earlier, const struct hull *hull)
{
    size_t kept = 0;
    for (size_t i = 0; i < earlier->count && !is_over(comparison); i++) {
        const struct hull *other = earlier->items[i];
        --*comparison->steps;
        if (other->end <= hull->first || memcmp(other->arena, hull->arena, sizeof hull->arena) != 0)
            continue;
        earlier->items[kept++] = other;
        compare(comparison, other->entry, hull->entry);
    }
    earlier->count = kept;
}

static int by_arena_and_first(const void *left, const void *right)
{
    const struct hull *a = left, *b = right;
    int order = memcmp(a->arena, b->arena, sizeof a->arena);
    if (order || a->first != b->first)
        return order ? order : a->first < b->first ? -1 : 1;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

/* Local memory has an arena for each phase, and a copy lies in several. */
static size_t list_hulls(const struct ledger *ledger, struct hull **hulls, int64_t *steps)
{
    ARRAY(struct hull) list = {0};
    ARRAY_FOREACH (entry, &ledger->entries) {
        struct hull hull = {entry, {entry->is_buffer, entry->storage, 0}, 0, 0};
        entry_measure(&ledger->boxes.items[entry->box], entry, &hull.first, &hull.end);
        bool has_phases = entry->is_local && !ledger->doubtful_barrier;
        uint64_t last = has_phases ? entry->last_phase : 0;
        for (hull.arena[2] = has_phases ? entry->first_phase : 0;
             hull.arena[2] <= last && --*steps >= 0; hull.arena[2]++)
            ARRAY_PUSH(&list, hull);
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_arena_and_first);
    *hulls = list.items;
    return list.count;
}

struct suspects apart_check(const struct ledger *ledger, int64_t *steps)
{
    struct comparison comparison = {.ledger = ledger, .steps = steps};
    struct hull *hulls;
    size_t count = list_hulls(ledger, &hulls, steps);
    hull_list reads = {0}, writes = {0};
    for (size_t i = 0; i < count && !is_over(&comparison); i++) {
        bool is_write = hulls[i].entry->op->uses & IR_ANY_WRITE;
        ARRAY_PUSH(is_write ? &writes : &reads, &hulls[i]);
        compare_with(&comparison, &writes, &hulls[i]);
        if (is_write)
            compare_with(&comparison, &reads, &hulls[i]);
    }
    if (*steps < 0 && !comparison.suspects.entry)
        comparison.suspects.entry = ledger->entries.items;
    ARRAY_FREE(&reads);
    ARRAY_FREE(&writes);
    free(hulls);
    return comparison.suspects;
}
