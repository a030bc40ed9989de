#include "kernel/abstract/merge.h"

#include <string.h>

enum { MAX_ROUNDS = 6, KEPT_AS_WITNESSES = 64 };

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_kinds(const struct kernel_access *a, const struct kernel_access *b)
{
    if (a->use != b->use)
        return COMPARE(a->use, b->use);
    if (a->doubt != b->doubt)
        return COMPARE((uintptr_t)a->doubt, (uintptr_t)b->doubt);
    return COMPARE((uintptr_t)a->place, (uintptr_t)b->place);
}

static int compare_strides(const struct kernel_access *a, const struct kernel_access *b)
{
    int order = compare_kinds(a, b);
    order = order ? order : COMPARE(a->region.stride_count, b->region.stride_count);
    return order ? order
                 : memcmp(a->region.strides, b->region.strides,
                          a->region.stride_count * sizeof *a->region.strides);
}

static int by_start(const void *left, const void *right)
{
    const struct kernel_access *a = left, *b = right;
    int order = compare_strides(a, b);
    return order ? order : COMPARE(a->region.start, b->region.start);
}

static int compare_shapes(const struct kernel_access *a, const struct kernel_access *b)
{
    int order = compare_strides(a, b);
    return order ? order : COMPARE(a->region.size, b->region.size);
}

static int by_size_and_start(const void *left, const void *right)
{
    const struct kernel_access *a = left, *b = right;
    int order = compare_shapes(a, b);
    return order ? order : COMPARE(a->region.start, b->region.start);
}

static void join_neighbours(accesses *list)
{
    qsort(list->items, list->count, sizeof *list->items, by_start);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; kept++) {
        struct kernel_access joined = list->items[i];
        struct region *region = &joined.region;
        while (++i < list->count && !compare_strides(&joined, &list->items[i]) &&
               list->items[i].region.start <= region->start + region->size) {
            uint64_t size =
                list->items[i].region.start + list->items[i].region.size - region->start;
            region->size = size > region->size ? size : region->size;
        }
        region_normalize(region);
        list->items[kept] = joined;
    }
    list->count = kept;
}

static void join_repeats(accesses *list)
{
    qsort(list->items, list->count, sizeof *list->items, by_size_and_start);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; kept++) {
        const struct kernel_access *run = &list->items[i];
        size_t count = 1;
        while (i + count < list->count && !compare_shapes(run, &run[count]) &&
               run[count].region.start - run[count - 1].region.start ==
                   run[1].region.start - run[0].region.start)
            count++;
        struct kernel_access joined = *run;
        struct region *region = &joined.region;
        /* Any two regions of one shape recur, which says nothing. */
        if (count > 2 && region->stride_count < REGION_MAX_STRIDES) {
            region->strides[region->stride_count++] =
                (struct region_stride){run[1].region.start - region->start, count};
            region_normalize(region);
            i += count - 1;
        }
        list->items[kept] = joined;
        i++;
    }
    list->count = kept;
}

/* The list is sorted by use first. */
static void cover(accesses *list)
{
    accesses covered = {0};
    for (size_t first = 0, end; first < list->count; first = end) {
        struct kernel_access hull = list->items[first];
        uint64_t hull_end = 0;
        for (end = first; end < list->count && list->items[end].use == hull.use; end++) {
            const struct region *region = &list->items[end].region;
            hull.region.start =
                region->start < hull.region.start ? region->start : hull.region.start;
            hull_end = region_end(region) > hull_end ? region_end(region) : hull_end;
            if (end - first < KEPT_AS_WITNESSES)
                ARRAY_PUSH(&covered, list->items[end]);
        }
        hull.region =
            (struct region){.start = hull.region.start, .size = hull_end - hull.region.start};
        hull.doubt = "its addresses are too scattered to list";
        if (end - first > KEPT_AS_WITNESSES)
            ARRAY_PUSH(&covered, hull);
    }
    ARRAY_FREE(list);
    *list = covered;
}

void merge_accesses(accesses *list, size_t limit)
{
    for (size_t round = 0, before = SIZE_MAX;
         round < MAX_ROUNDS && list->count > 1 && list->count < before; round++) {
        before = list->count;
        join_neighbours(list);
        if (list->count > 2)
            join_repeats(list);
    }
    if (list->count > limit)
        cover(list);
}

/* Sees only what shows when the inner region's shortest strides are taken as dense. */
static bool contains(const struct region *outer, const struct region *inner)
{
    if (inner->stride_count < outer->stride_count)
        return false;
    struct region row = *inner;
    row.stride_count -= outer->stride_count;
    return outer->start <= row.start && region_end(&row) <= outer->start + outer->size &&
           !memcmp(outer->strides, inner->strides + row.stride_count,
                   outer->stride_count * sizeof *outer->strides);
}

void merge_drop_settled_doubts(accesses *list)
{
    bool has_doubt = false;
    ARRAY_FOREACH (access, list)
        has_doubt |= access->doubt != NULL;
    accesses certain = {0};
    for (size_t i = 0; has_doubt && i < list->count; i++)
        if (!list->items[i].doubt)
            ARRAY_PUSH(&certain, (struct kernel_access){.use = list->items[i].use,
                                                        .region = list->items[i].region});
    if (!certain.count)
        return;
    merge_accesses(&certain, SIZE_MAX);
    size_t kept = 0;
    ARRAY_FOREACH (access, list) {
        bool is_settled = false;
        for (size_t i = 0; access->doubt && !is_settled && i < certain.count; i++)
            is_settled = certain.items[i].use == access->use &&
                         contains(&certain.items[i].region, &access->region);
        if (!is_settled)
            list->items[kept++] = *access;
    }
    list->count = kept;
    ARRAY_FREE(&certain);
}
