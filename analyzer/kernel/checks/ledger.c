#include "kernel/checks/ledger.h"

#include "base/invariant.h"

enum { INNER_TURNS = 1, OUTER_TURNS = 2 };

void ledger_begin_box(struct ledger *ledger, size_t step_count)
{
    ledger->entries.count = ledger->first_entry;
    ledger->time = 0;
    ARRAY_RESERVE(&ledger->open, step_count + 1);
    memset(ledger->open.items, 0xff, step_count * sizeof *ledger->open.items);
}

/* Makes `later` a further turn of `entry`, if it is alike and keeps the distance. */
static bool absorb(struct ledger_entry *entry, const struct ledger_entry *later, unsigned level)
{
    struct repeat *turns = &entry->repeats[level];
    int64_t distance = later->start - entry->start;
    if (entry->object != later->object || entry->doubt != later->doubt ||
        entry->size != later->size || entry->first_phase != later->first_phase ||
        entry->op->flags & IR_PER_GROUP ||
        memcmp(entry->slopes, later->slopes, sizeof entry->slopes) != 0 ||
        memcmp(entry->repeats, later->repeats, level * sizeof *entry->repeats) != 0)
        return false;
    if (!distance)
        return true;
    if (turns->count > 1 && distance != (wide)turns->stride * turns->count)
        return false;
    *turns = (struct repeat){turns->count > 1 ? turns->stride : distance, turns->count + 1};
    entry->last_time = later->last_time;
    return true;
}

void ledger_add(struct ledger *ledger, size_t step, struct ledger_entry entry)
{
    INVARIANT(entry.size > 0 && entry.first_phase == entry.last_phase);
    struct open_entries *open = &ledger->open.items[step];
    entry.box = (uint32_t)ledger->boxes.count;
    entry.first_time = entry.last_time = ledger->time++;
    if (open->latest != IR_NONE) {
        struct ledger_entry *latest = &ledger->entries.items[open->latest];
        if (absorb(latest, &entry, INNER_TURNS))
            return;
        if (open->before != IR_NONE &&
            absorb(&ledger->entries.items[open->before], latest, OUTER_TURNS)) {
            *latest = entry;
            return;
        }
    }
    *open = (struct open_entries){(uint32_t)ledger->entries.count, open->latest};
    ARRAY_PUSH(&ledger->entries, entry);
}

void ledger_keep_box(struct ledger *ledger, const struct box *box)
{
    if (ledger->entries.count > ledger->first_entry)
        ARRAY_PUSH(&ledger->boxes, *box);
    ledger->first_entry = ledger->entries.count;
}

void ledger_free(struct ledger *ledger)
{
    ARRAY_FREE(&ledger->boxes);
    ARRAY_FREE(&ledger->entries);
    ARRAY_FREE(&ledger->open);
}

static void stretch(int64_t stride, uint64_t count, int64_t *first, int64_t *end)
{
    *(stride < 0 ? first : end) += stride * (int64_t)(count - 1);
}

void entry_measure(const struct box *box, const struct ledger_entry *entry, int64_t *first,
                   int64_t *end)
{
    *first = entry->start;
    *end = entry->start + entry->size;
    for (unsigned axis = 0; axis < box->axis_count; axis++)
        stretch(entry->slopes[axis], box->axes[axis].count, first, end);
    for (unsigned level = 0; level < ENTRY_REPEATS; level++)
        stretch(entry->repeats[level].stride, entry->repeats[level].count, first, end);
}
