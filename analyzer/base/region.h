/* Strided sets of bytes. */
#ifndef CLRACE_BASE_REGION_H
#define CLRACE_BASE_REGION_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { REGION_MAX_STRIDES = 6 };

/* The bytes start + sum(i[k] * stride[k]) + j, for each i[k] < count[k] and j < size. No sum
 * overflows: see region_normalize. */
struct region {
    uint64_t start, size;
    uint32_t stride_count;
    struct region_stride {
        uint64_t stride, count;
    } strides[REGION_MAX_STRIDES];
};

enum region_meeting {
    REGION_APART,
    REGION_MEET,
    REGION_UNDECIDED /* the hulls overlap and the budget ran out */
};

/* Leaves out the unused strides, which are most of a region. */
static inline void region_copy(struct region *to, const struct region *from)
{
    to->start = from->start;
    to->size = from->size;
    to->stride_count = from->stride_count;
    if (from->stride_count)
        memcpy(to->strides, from->strides, sizeof to->strides);
}

/* Whether they are written alike, which equal sets need not be. */
static inline bool region_equals(const struct region *a, const struct region *b)
{
    return a->start == b->start && a->size == b->size && a->stride_count == b->stride_count &&
           (!a->stride_count ||
            memcmp(a->strides, b->strides, a->stride_count * sizeof *a->strides) == 0);
}

/* Sorts the strides and merges the dense ones. False if the set is empty or ends past 2^63. */
bool region_normalize(struct region *region);
/* One past the last byte. */
uint64_t region_end(const struct region *region);
/* Counts the bytes row by row: the rest of the row from the one with this index, or none. */
struct region region_row_from(const struct region *region, uint64_t index);
/* For REGION_MEET, [*first, *end) is a run of bytes that both hold. */
enum region_meeting region_meet(const struct region *a, const struct region *b, uint64_t *first,
                                uint64_t *end);

#endif
