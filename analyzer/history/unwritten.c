#include "history/unwritten.h"

#include "base/invariant.h"
#include "base/sorted.h"

#include <sys/param.h>
#include <xxhash.h>

size_t unwritten_seek(const struct memory *root, uint64_t first)
{
    return COUNT_BELOW(root->unwritten.items, root->unwritten.count, end, first + 1);
}

static struct memory *root_with_runs(const struct operand *operand)
{
    return operand->memory && operand->memory->root->unwritten.count ? operand->memory->root : NULL;
}

bool unwritten_is_near(struct unwritten *unwritten, const struct model *model,
                       const struct event *event)
{
    const struct launch *launch = event->command->launch;
    if (event->command->kind == TRACE_LAUNCH && (!launch || launch->is_outdated))
        unwritten->blind_ns = model->now;
    if (launch && launch->may_write_any_host_byte)
        unwritten->blind_svm_ns = model->now;
    bool is_near = false;
    ARRAY_FOREACH (operand, &event->work.operands) {
        struct memory *root = root_with_runs(operand);
        uint64_t blind_ns = MAX(unwritten->blind_ns, model->unmodelled_ns);
        if (root && memory_is_allocation(root))
            blind_ns = MAX(blind_ns, unwritten->blind_svm_ns);
        if (root && root->object.created.time_ns <= blind_ns)
            ARRAY_FREE(&root->unwritten);
        is_near |= root_with_runs(operand) != NULL;
    }
    return is_near;
}

static bool meets(const struct memory *root, const struct region *region)
{
    uint64_t end = region_end(region), first_common, end_common;
    for (size_t i = unwritten_seek(root, region->start);
         i < root->unwritten.count && root->unwritten.items[i].first < end; i++) {
        const struct unwritten_run *run = &root->unwritten.items[i];
        if (region_meet(region,
                        &(struct region){.start = run->first, .size = run->end - run->first},
                        &first_common, &end_common) != REGION_APART)
            return true;
    }
    return false;
}

static void write_range(struct memory *root, uint64_t first, uint64_t end)
{
    size_t at = unwritten_seek(root, first), stop = unwritten_seek(root, end);
    if (at == root->unwritten.count || root->unwritten.items[at].first >= end)
        return;
    INVARIANT(at <= stop && first < end);
    struct unwritten_run before = root->unwritten.items[at];
    before.end = first;
    if (stop < root->unwritten.count)
        root->unwritten.items[stop].first = MAX(root->unwritten.items[stop].first, end);
    memmove(root->unwritten.items + at, root->unwritten.items + stop,
            (root->unwritten.count - stop) * sizeof before);
    root->unwritten.count -= stop - at;
    if (before.first < before.end && root->unwritten.count < UNWRITTEN_MAX_RUNS)
        ARRAY_INSERT(&root->unwritten, at, before);
}

/* Follows the longest strides as far as `rows` allows, and takes the hull of the rest. */
static void write_region(struct memory *root, struct region region, uint64_t rows)
{
    uint64_t end = region_end(&region);
    size_t at = unwritten_seek(root, region.start);
    if (at == root->unwritten.count || root->unwritten.items[at].first >= end)
        return;
    if (!region.stride_count || region.strides[region.stride_count - 1].count > rows) {
        write_range(root, region.start, end);
        return;
    }
    struct region_stride outer = region.strides[--region.stride_count];
    for (uint64_t i = 0; i < outer.count; i++, region.start += outer.stride)
        write_region(root, region, rows / outer.count);
}

static uint64_t key_of(const struct unwritten *unwritten, struct launch *launch,
                       const struct operand *operand)
{
    const struct object *root = &operand->memory->root->object;
    const uint64_t words[] = {launch_footprints_key(launch), (uint64_t)operand->argument,
                              operand->region.start,         (uintptr_t)root,
                              root->created.time_ns,         unwritten->spreads};
    return XXH3_64bits(words, sizeof words);
}

/* Empty if an earlier launch has shown that it touches no unwritten byte. */
static struct kernel_footprint footprint_of(const struct unwritten *unwritten,
                                            struct launch *launch, const struct operand *operand)
{
    uint64_t key = key_of(unwritten, launch, operand);
    if (unwritten->harmless[key % UNWRITTEN_SLOTS] == key)
        return (struct kernel_footprint){0};
    return kernel_footprint(launch->code, &launch->values, (size_t)operand->argument);
}

static struct region region_of(const struct operand *operand, const struct kernel_access *access)
{
    struct region region = access->region;
    region.start += operand->region.start;
    return region;
}

struct unwritten_read unwritten_find_read(const struct unwritten *unwritten,
                                          const struct event *event)
{
    ARRAY_FOREACH (operand, &event->work.operands) {
        const struct memory *root = root_with_runs(operand);
        if (!root || !(operand->uses & USES_READING))
            continue;
        if (!operand->needs_footprint && meets(root, &operand->region))
            return (struct unwritten_read){operand, NULL};
        if (!operand->needs_footprint)
            continue;
        struct kernel_footprint footprint =
            footprint_of(unwritten, event->command->launch, operand);
        for (size_t i = 0; i < footprint.count; i++) {
            struct region region = region_of(operand, &footprint.accesses[i]);
            if (footprint.accesses[i].use & USES_READING && meets(root, &region))
                return (struct unwritten_read){operand, footprint.accesses[i].place};
        }
    }
    return (struct unwritten_read){0};
}

static void apply_footprint(struct unwritten *unwritten, struct launch *launch,
                            const struct operand *operand, bool reads_any)
{
    struct kernel_footprint footprint = operand->uses & USES_WRITING
                                            ? footprint_of(unwritten, launch, operand)
                                            : (struct kernel_footprint){0};
    for (size_t i = 0; i < footprint.count; i++)
        if (footprint.accesses[i].use & USES_WRITING)
            write_region(operand->memory->root, region_of(operand, &footprint.accesses[i]),
                         UNWRITTEN_MAX_RUNS);
    uint64_t key = key_of(unwritten, launch, operand);
    if (!reads_any)
        unwritten->harmless[key % UNWRITTEN_SLOTS] = key;
}

static bool are_alike(struct unwritten_origin a, struct unwritten_origin b)
{
    return a.source == b.source && a.copy.stack == b.copy.stack && a.place == b.place;
}

static uint32_t number_origin(struct unwritten *unwritten, struct unwritten_origin origin)
{
    size_t count = unwritten->origins.count;
    if (count && are_alike(unwritten->origins.items[count - 1], origin))
        return (uint32_t)count;
    if (count == UNWRITTEN_MAX_ORIGINS)
        return 0;
    memory_share(origin.source);
    ARRAY_PUSH(&unwritten->origins, origin);
    return (uint32_t)count + 1;
}

/* Bytes that were unwritten already keep their origin. */
void unwritten_spread(struct unwritten *unwritten, struct memory *root, uint64_t first,
                      uint64_t end, struct unwritten_origin origin)
{
    while (first < end && root->only_commands_write && root->unwritten.count < UNWRITTEN_MAX_RUNS) {
        size_t at = unwritten_seek(root, first);
        uint64_t stop =
            at < root->unwritten.count ? MIN(root->unwritten.items[at].first, end) : end;
        if (first < stop) {
            ARRAY_INSERT(&root->unwritten, at,
                         (struct unwritten_run){first, stop, number_origin(unwritten, origin)});
            unwritten->spreads++;
        }
        first = root->unwritten.items[at].end;
    }
}

static bool is_plain_copy(const struct work *work, const struct operand **from,
                          const struct operand **to)
{
    if (work->kind != TRACE_TRANSFER || work->operands.count != 2)
        return false;
    bool writes_first = work->operands.items[0].uses & USES_WRITING;
    *from = &work->operands.items[writes_first];
    *to = &work->operands.items[!writes_first];
    return root_with_runs(*from) && (*to)->memory && (*to)->memory->root->only_commands_write &&
           (*from)->uses == KERNEL_READS && (*to)->uses == KERNEL_WRITES;
}

/* Spreads what is unwritten in a range of the source, which lands `shift` bytes further on. */
static void spread_range(struct unwritten *unwritten, struct unwritten_origin origin,
                         struct memory *target, struct region range, uint64_t shift)
{
    const struct memory *source = origin.source->root;
    uint64_t first = range.start, end = first + range.size;
    ARRAY(struct unwritten_run) moved = {0};
    for (size_t i = unwritten_seek(source, first);
         i < source->unwritten.count && source->unwritten.items[i].first < end; i++) {
        const struct unwritten_run *run = &source->unwritten.items[i];
        ARRAY_PUSH(&moved, (struct unwritten_run){
                               MAX(run->first, first) + shift, MIN(run->end, end) + shift,
                               run->origin ? run->origin : number_origin(unwritten, origin)});
    }
    size_t at = unwritten_seek(target, first + shift);
    for (size_t i = 0; i < moved.count && target->unwritten.count < UNWRITTEN_MAX_RUNS; i++)
        ARRAY_INSERT(&target->unwritten, at + i, moved.items[i]);
    unwritten->spreads += moved.count > 0;
    ARRAY_FREE(&moved);
}

/* The two sides of a copy have no byte in common. */
static void apply_copy(struct unwritten *unwritten, const struct operand *from,
                       const struct operand *to, struct site site)
{
    write_region(to->memory->root, to->region, UNWRITTEN_MAX_RUNS);
    for (uint64_t done = 0, rows = 0; rows < UNWRITTEN_MAX_RUNS; rows++) {
        struct region source = region_row_from(&from->region, done),
                      target = region_row_from(&to->region, done);
        source.size = MIN(source.size, target.size);
        if (!source.size)
            return;
        write_range(to->memory->root, target.start, target.start + source.size);
        spread_range(unwritten, (struct unwritten_origin){site, .source = from->memory},
                     to->memory->root, source, target.start - source.start);
        done += source.size;
    }
}

void unwritten_apply(struct unwritten *unwritten, const struct event *event,
                     struct unwritten_read read)
{
    const struct operand *from, *to;
    if (is_plain_copy(&event->work, &from, &to)) {
        apply_copy(unwritten, from, to, event->command->site);
        return;
    }
    ARRAY_FOREACH (operand, &event->work.operands) {
        struct memory *root = root_with_runs(operand);
        if (root && operand->needs_footprint)
            apply_footprint(unwritten, event->command->launch, operand, read.operand);
        else if (root && operand->uses & USES_WRITING)
            write_region(root, operand->region, UNWRITTEN_MAX_RUNS);
    }
}

const struct unwritten_origin *unwritten_origin_at(const struct unwritten *unwritten,
                                                   const struct memory *memory, uint64_t offset)
{
    const struct memory *root = memory->root;
    size_t at = unwritten_seek(root, memory->offset + offset);
    if (at == root->unwritten.count || root->unwritten.items[at].first > memory->offset + offset ||
        !root->unwritten.items[at].origin)
        return NULL;
    return &unwritten->origins.items[root->unwritten.items[at].origin - 1];
}

void unwritten_free(struct unwritten *unwritten)
{
    ARRAY_FOREACH (origin, &unwritten->origins)
        memory_drop(origin->source);
    ARRAY_FREE(&unwritten->origins);
}
