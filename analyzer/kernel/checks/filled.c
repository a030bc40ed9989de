/* Groups that lie in the same boxes do the same to their local memory. So one of each kind is
 * played through, on a map of the bytes that have been written. */
#include "kernel/checks/filled.h"

#include "base/invariant.h"
#include "kernel/abstract/slice.h"
#include "kernel/checks/groups.h"

enum { MAX_LOCAL_SIZE = 1 << 22, MAX_LISTED_GROUPS = 256, BYTES_PER_STEP = 64, KNOWN_SLOTS = 256 };

typedef ARRAY(uint64_t) id_list;

struct filling {
    const struct ledger *ledger;
    int64_t *steps;
    ARRAY(const struct ledger_entry *) entries; /* by object, then in the order in which they act */
    uint8_t *is_written;
    int64_t size;
    uint64_t known[KNOWN_SLOTS]; /* the keys of patterns that are written */
};

static bool reads(const struct ledger_entry *entry)
{
    return entry->op->uses & (KERNEL_READS | KERNEL_READS_ATOMICALLY);
}

/* A read needs its bytes when it starts, and a write gives them when it has ended. Within a phase,
 * only a box's own accesses can meet. */
static int by_moment(const void *left, const void *right)
{
    const struct ledger_entry *const *sides[] = {left, right};
    uint64_t moments[2][4];
    for (int side = 0; side < 2; side++) {
        const struct ledger_entry *entry = *sides[side];
        bool is_late = !reads(entry) && (entry->op->flags & IR_PER_GROUP || entry->op->atomic);
        moments[side][0] = entry->object;
        moments[side][1] = reads(entry) ? entry->first_phase : entry->last_phase;
        moments[side][2] = is_late ? UINT64_MAX : entry->box;
        moments[side][3] = reads(entry) ? entry->first_time : entry->last_time;
    }
    for (size_t i = 0; i < COUNT_OF(*moments); i++)
        if (moments[0][i] != moments[1][i])
            return moments[0][i] < moments[1][i] ? -1 : 1;
    return 0;
}

static struct repeat leap_at(const struct filling *filling, const struct ledger_entry *entry,
                             unsigned depth)
{
    const struct box *box = &filling->ledger->boxes.items[entry->box];
    if (depth < ENTRY_REPEATS)
        return entry->repeats[depth];
    unsigned axis = depth - ENTRY_REPEATS;
    return (struct repeat){entry->slopes[axis], axis < box->axis_count && entry->slopes[axis]
                                                    ? box->axes[axis].count
                                                    : 1};
}

/* False for a read of a byte that is not written, and if the steps run out. */
static bool play_from(struct filling *filling, const struct ledger_entry *entry, int64_t start,
                      unsigned depth)
{
    while (depth < ENTRY_REPEATS + AXES && leap_at(filling, entry, depth).count == 1)
        depth++;
    if (depth == ENTRY_REPEATS + AXES) {
        INVARIANT(start >= 0 && start + entry->size <= filling->size);
        *filling->steps -= 1 + entry->size / BYTES_PER_STEP;
        if (!reads(entry))
            memset(filling->is_written + start, true, (size_t)entry->size);
        return *filling->steps >= 0 &&
               !memchr(filling->is_written + start, false, (size_t)entry->size);
    }
    struct repeat leap = leap_at(filling, entry, depth);
    for (uint64_t i = 0; i < leap.count; i++)
        if (!play_from(filling, entry, start + (int64_t)i * leap.stride, depth + 1))
            return false;
    return true;
}

static bool play(struct filling *filling, const struct ledger_entry *entry)
{
    const struct box *box = &filling->ledger->boxes.items[entry->box];
    int64_t first, end;
    entry_measure(box, entry, &first, &end);
    uint64_t key = key_with(key_with(1, (uint64_t)entry->start), (uint64_t)entry->size);
    for (unsigned depth = 0; depth < ENTRY_REPEATS + box->axis_count; depth++)
        key = key_with(key_with(key, (uint64_t)leap_at(filling, entry, depth).stride),
                       leap_at(filling, entry, depth).count);
    if (filling->known[key % KNOWN_SLOTS] == key || (!reads(entry) && entry->doubt))
        return true;
    if (first < 0 || end > filling->size)
        return !reads(entry);
    *filling->steps -= (end - first) / BYTES_PER_STEP;
    if (memchr(filling->is_written + first, false, (size_t)(end - first))) {
        for (unsigned axis = 0; axis < box->axis_count; axis++)
            if (box->axes[axis].id >= GROUP_IDS && entry->slopes[axis])
                return !reads(entry);
        if (!play_from(filling, entry, entry->start, 0))
            return !reads(entry);
    }
    filling->known[key % KNOWN_SLOTS] = key;
    return true;
}

static bool holds_group(const struct box *box, struct group group)
{
    for (unsigned d = 0; d < 3; d++) {
        struct region ids = box_ids(box, GROUP_IDS + d), id = {.start = group.id[d], .size = 1};
        uint64_t first, end;
        if (region_meet(&ids, &id, &first, &end) != REGION_MEET)
            return false;
    }
    return true;
}

static const struct ledger_entry *play_group(struct filling *filling, struct group group)
{
    const struct ledger *ledger = filling->ledger;
    bool *is_in_group = alloc_zeroed(ledger->boxes.count, sizeof *is_in_group);
    for (size_t i = 0; i < ledger->boxes.count; i++)
        is_in_group[i] = holds_group(&ledger->boxes.items[i], group);
    *filling->steps -= (int64_t)(ledger->boxes.count + filling->entries.count);
    const struct ledger_entry *unfilled = NULL;
    for (size_t i = 0; i < filling->entries.count && !unfilled; i++) {
        const struct ledger_entry *entry = filling->entries.items[i];
        if (!i || entry->object != filling->entries.items[i - 1]->object) {
            memset(filling->is_written, false, (size_t)filling->size);
            memset(filling->known, 0, sizeof filling->known);
            *filling->steps -= filling->size / BYTES_PER_STEP;
        }
        if (is_in_group[entry->box] && !play(filling, entry))
            unfilled = entry;
    }
    free(is_in_group);
    return unfilled;
}

static void add_id(id_list *ids, uint64_t id, uint64_t limit)
{
    ARRAY_FOREACH (known, ids)
        if (*known == id)
            return;
    if (id < limit && ids->count <= MAX_LISTED_GROUPS)
        ARRAY_PUSH(ids, id);
}

/* The ids along one dimension at which some box starts or ends; all, if boxes interleave. */
static id_list list_kinds(const struct ledger *ledger, unsigned d)
{
    id_list ids = {0};
    uint64_t limit = ledger->grid.groups[d];
    bool interleaves = false;
    ARRAY_FOREACH (box, &ledger->boxes) {
        struct region own = box_ids(box, GROUP_IDS + d);
        interleaves |= own.stride_count > 0;
        add_id(&ids, own.start, limit);
        add_id(&ids, region_end(&own), limit);
    }
    for (uint64_t id = 0; interleaves && id < limit && id <= MAX_LISTED_GROUPS; id++)
        add_id(&ids, id, limit);
    return ids;
}

/* `any_read` stands for all if there are too many kinds. */
static const struct ledger_entry *play_kinds(struct filling *filling,
                                             const struct ledger_entry *any_read)
{
    id_list ids[3];
    size_t count = 1;
    for (unsigned d = 0; d < 3; d++) {
        ids[d] = list_kinds(filling->ledger, d);
        count *= ids[d].count;
    }
    const struct ledger_entry *unfilled = count > MAX_LISTED_GROUPS ? any_read : NULL;
    for (size_t kind = 0; kind < count && !unfilled; kind++) {
        size_t row = kind / ids[0].count;
        struct group group = {{ids[0].items[kind % ids[0].count], ids[1].items[row % ids[1].count],
                               ids[2].items[row / ids[1].count]}};
        unfilled = *filling->steps < 0 ? any_read : play_group(filling, group);
    }
    for (unsigned d = 0; d < 3; d++)
        ARRAY_FREE(&ids[d]);
    return unfilled;
}

const struct ledger_entry *filled_check(const struct ledger *ledger, int64_t *steps)
{
    struct filling filling = {.ledger = ledger, .steps = steps};
    const struct ledger_entry *unfilled = NULL;
    ARRAY_FOREACH (entry, &ledger->entries) {
        if (!entry->is_local)
            continue;
        int64_t first, end;
        entry_measure(&ledger->boxes.items[entry->box], entry, &first, &end);
        if (end > filling.size && end <= MAX_LOCAL_SIZE)
            filling.size = end;
        if (!unfilled && reads(entry))
            unfilled = entry;
        ARRAY_PUSH(&filling.entries, entry);
    }
    if (unfilled && !ledger->doubtful_barrier && !grid_is_open(&ledger->grid)) {
        qsort(filling.entries.items, filling.entries.count, sizeof(struct ledger_entry *),
              by_moment);
        filling.is_written = alloc_zeroed((size_t)filling.size + 1, 1);
        unfilled = play_kinds(&filling, unfilled);
    }
    free(filling.is_written);
    ARRAY_FREE(&filling.entries);
    return unfilled;
}
