#include "kernel/execute/memory/sync.h"

#include "base/table.h"
#include "kernel/execute/state/stop.h"

enum { MAX_NODES = 1 << 24, MAX_VISITS = 1 << 30 };

/* An item or group that has released. What it did before `until` is known to the last search. */
struct sync_releaser {
    UT_hash_handle hh;
    uint64_t key;
    uint32_t last_release;
    struct sync_cover {
        uint32_t search, until[FENCED_COUNT];
    } covers[STRICTNESS_COUNT];
};

/* Knowledge: that of two earlier nodes, and for a release what came before it. Node 0 is none. */
struct sync_node {
    uint32_t parents[2], time, search;
    uint32_t item_until[FENCED_COUNT], group_until[FENCED_COUNT];
    struct sync_releaser *item, *group;
    bool is_narrow; /* it tells only its own group */
};

struct sync_location {
    UT_hash_handle hh;
    uint64_t key;
    uint64_t owner; /* the group, for local memory */
    uint32_t known[STRICTNESS_COUNT];
};

/* It goes back in time no further than it must, and resumes for the next question. */
struct sync_search {
    uint32_t start, number;
    uint64_t group;
    ARRAY(uint32_t) frontier; /* a heap with the latest node on top */
};

struct sync {
    ARRAY(struct sync_node) nodes;
    struct sync_location *locations;
    struct sync_releaser *items, *groups;
    struct sync_search searches[STRICTNESS_COUNT];
    uint32_t search_count;
    uint64_t visits;
};

static void give_up(struct run_worker *worker)
{
    stop_explained(worker->run, STOP_UNCHECKED, "check a smaller launch",
                   "its work-items synchronise too often to follow");
}

uint32_t sync_advance(struct run_worker *worker)
{
    if (worker->time == INT32_MAX && !worker->windows)
        give_up(worker);
    return ++worker->time;
}

static uint32_t add_node(struct run_worker *worker, struct sync_node node)
{
    struct sync *sync = worker->sync;
    if (sync->nodes.count == MAX_NODES)
        give_up(worker);
    node.time = worker->time;
    ARRAY_PUSH(&sync->nodes, node);
    return (uint32_t)sync->nodes.count - 1;
}

static uint32_t join(struct run_worker *worker, uint32_t a, uint32_t b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    uint32_t early = a < b ? a : b, late = a < b ? b : a;
    const uint32_t *parents = worker->sync->nodes.items[late].parents;
    if (parents[0] == early || parents[1] == early)
        return late;
    return add_node(worker, (struct sync_node){.parents = {a, b}});
}

static bool acquires(uint64_t order)
{
    return order != ORDER_RELAXED && order != ORDER_RELEASE;
}

static bool is_narrow(uint64_t scope)
{
    return scope != SCOPE_DEVICE && scope != SCOPE_ALL_DEVICES;
}

void sync_fence(struct run_item *item, uint64_t flags, uint64_t order, uint64_t scope)
{
    struct run_knowledge *knowledge = &item->history.knowledge;
    flags |= flags & FENCE_IMAGES ? 1 << FENCED_GLOBAL : 0;
    item->group->history.fences |= flags & FENCE_BOTH;
    if (!run_is_careful(item))
        return;
    if (acquires(order))
        knowledge->known[ORDER_STRICT] =
            join(item->worker, knowledge->known[ORDER_STRICT], knowledge->unfenced);
    if (order < ORDER_RELEASE)
        return;
    uint32_t time = sync_advance(item->worker);
    for (unsigned memory = 0; memory < FENCED_COUNT; memory++)
        if (flags & 1U << memory)
            knowledge->fence_times[memory] = time;
    if (flags & 1 << FENCED_GLOBAL)
        knowledge->is_fence_narrow = is_narrow(scope);
}

static struct sync_releaser *releaser_of(struct sync_releaser **table, uint64_t key, uint32_t time)
{
    struct sync_releaser *releaser;
    TABLE_FIND(*table, &key, releaser);
    if (!releaser) {
        releaser = NEW(struct sync_releaser);
        releaser->key = key;
        TABLE_ADD(*table, key, releaser);
    }
    releaser->last_release = time;
    return releaser;
}

static void release(struct run_item *item, struct sync_location *location,
                    struct sync_operation operation)
{
    struct run_worker *worker = item->worker;
    const struct run_knowledge *knowledge = &item->history.knowledge;
    const struct run_barrier_times *times = &item->group->times;
    uint32_t now = sync_advance(worker);
    struct sync_node node = {
        .parents = {location->known[ORDER_LOOSE], knowledge->known[ORDER_LOOSE]},
        .item_until = {now, now},
        .group_until = {times->any, times->any},
        .item = releaser_of(&worker->sync->items, run_item_number(item), now),
        .group = releaser_of(&worker->sync->groups, item->group->first_item, now)};
    location->known[ORDER_LOOSE] = add_node(worker, node);

    node.parents[0] = location->known[ORDER_STRICT];
    node.parents[1] = knowledge->known[ORDER_STRICT];
    memcpy(node.group_until, times->fenced, sizeof node.group_until);
    if (operation.order < ORDER_RELEASE) {
        memcpy(node.item_until, knowledge->fence_times, sizeof node.item_until);
        node.is_narrow = knowledge->is_fence_narrow;
    }
    location->known[ORDER_STRICT] = add_node(worker, node);
}

static struct sync_location *location_of(struct run_item *item, struct sync_operation operation)
{
    struct run_worker *worker = item->worker;
    if (!worker->sync) {
        worker->sync = NEW(struct sync);
        add_node(worker, (struct sync_node){0});
    }
    uint64_t key = (uintptr_t)operation.location;
    uint64_t owner = operation.is_local ? item->group->first_item : 0;
    struct sync_location *location;
    TABLE_FIND(worker->sync->locations, &key, location);
    if (!location && operation.writes) {
        location = NEW(struct sync_location);
        location->key = key;
        TABLE_ADD(worker->sync->locations, key, location);
    }
    if (location && location->owner != owner) {
        location->owner = owner;
        memset(location->known, 0, sizeof location->known);
    }
    return location;
}

void sync_atomic(struct run_item *item, struct sync_operation operation)
{
    struct run_worker *worker = item->worker;
    struct sync_location *location =
        worker->run->program->may_acquire ? location_of(item, operation) : NULL;
    if (!location)
        return;
    struct run_knowledge *knowledge = &item->history.knowledge;
    if (operation.reads) {
        uint32_t *strict =
            acquires(operation.order) ? &knowledge->known[ORDER_STRICT] : &knowledge->unfenced;
        *strict = join(worker, *strict, location->known[ORDER_STRICT]);
        knowledge->known[ORDER_LOOSE] =
            join(worker, knowledge->known[ORDER_LOOSE], location->known[ORDER_LOOSE]);
    }
    if (operation.writes)
        release(item, location, operation);
}

void sync_share(struct run_worker *worker, struct run_item *const *items, size_t count)
{
    if (!worker->sync)
        return;
    uint32_t strict = 0, loose = 0;
    struct run_knowledge last = {0};
    for (size_t i = 0; i < count; i++) {
        const struct run_knowledge *own = items[i] ? &items[i]->history.knowledge : &last;
        if (own->known[ORDER_STRICT] != last.known[ORDER_STRICT])
            strict = join(worker, strict, own->known[ORDER_STRICT]);
        if (own->known[ORDER_LOOSE] != last.known[ORDER_LOOSE])
            loose = join(worker, loose, own->known[ORDER_LOOSE]);
        strict = join(worker, strict, own->unfenced);
        last = *own;
    }
    for (size_t i = 0; i < count; i++)
        if (items[i]) {
            struct run_knowledge *own = &items[i]->history.knowledge;
            own->known[ORDER_STRICT] = strict;
            own->known[ORDER_LOOSE] = loose;
            own->unfenced = 0;
        }
}

static void push(struct sync *sync, struct sync_search *search, uint32_t node)
{
    if (!node || sync->nodes.items[node].search == search->number)
        return;
    sync->nodes.items[node].search = search->number;
    ARRAY_PUSH(&search->frontier, node);
    uint32_t *heap = search->frontier.items;
    size_t at = search->frontier.count - 1;
    for (; at && heap[(at - 1) / 2] < node; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = node;
}

static uint32_t pop(struct sync_search *search)
{
    uint32_t *heap = search->frontier.items, top = heap[0];
    size_t count = --search->frontier.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] < heap[count])
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return top;
}

static void extend(struct sync_cover *cover, uint32_t search, const uint32_t *until)
{
    if (cover->search != search)
        *cover = (struct sync_cover){.search = search};
    for (unsigned memory = 0; memory < FENCED_COUNT; memory++)
        if (cover->until[memory] < until[memory])
            cover->until[memory] = until[memory];
}

static void visit(struct sync *sync, enum run_strictness strictness)
{
    struct sync_search *search = &sync->searches[strictness];
    const struct sync_node *node = &sync->nodes.items[pop(search)];
    if (node->item && (!node->is_narrow || node->group->key == search->group)) {
        extend(&node->item->covers[strictness], search->number, node->item_until);
        extend(&node->group->covers[strictness], search->number, node->group_until);
    }
    push(sync, search, node->parents[0]);
    push(sync, search, node->parents[1]);
}

static bool covers(const struct sync_releaser *releaser, const struct sync *sync,
                   enum run_strictness strictness, struct sync_past past)
{
    return releaser && releaser->covers[strictness].search == sync->searches[strictness].number &&
           past.time < releaser->covers[strictness].until[past.memory];
}

bool sync_orders(struct run_item *item, enum run_strictness strictness, struct sync_past past)
{
    struct sync *sync = item->worker->sync;
    uint32_t start = item->history.knowledge.known[strictness];
    if (!start)
        return false;
    uint64_t item_key = past.item;
    uint64_t group_key = item_key - item_key % item->worker->run->group_capacity;
    struct sync_releaser *other, *group;
    TABLE_FIND(sync->groups, &group_key, group);
    if (!group || group->last_release <= past.time)
        return false;
    TABLE_FIND(sync->items, &item_key, other);
    struct sync_search *search = &sync->searches[strictness];
    if (search->start != start || search->group != item->group->first_item) {
        search->start = start;
        search->group = item->group->first_item;
        search->number = ++sync->search_count;
        search->frontier.count = 0;
        push(sync, search, start);
    }
    while (!covers(other, sync, strictness, past) && !covers(group, sync, strictness, past)) {
        if (!search->frontier.count || sync->nodes.items[*search->frontier.items].time <= past.time)
            return false;
        if (++sync->visits > MAX_VISITS) {
            give_up(item->worker);
            break;
        }
        visit(sync, strictness);
    }
    return true;
}

void sync_free(struct sync *sync)
{
    if (!sync)
        return;
    ARRAY_FREE(&sync->nodes);
    TABLE_CLEAR(sync->locations, free);
    TABLE_CLEAR(sync->items, free);
    TABLE_CLEAR(sync->groups, free);
    for (unsigned i = 0; i < STRICTNESS_COUNT; i++)
        ARRAY_FREE(&sync->searches[i].frontier);
    free(sync);
}
