/* Bytes of host memory that lie in rows and slices. */
#ifndef CLRACE_BASE_AREA_H
#define CLRACE_BASE_AREA_H

#include <clrace/records.h>

struct area {
    uint64_t start, size;
    uint64_t row_size, rows, row_pitch, slice_pitch;
};

/* False if it is empty, or passes the end of the address space. */
bool area_make(struct area *area, uint64_t base, const struct trace_region *region);

static inline struct area area_of_range(uint64_t start, uint64_t size)
{
    return (struct area){.start = start, .size = size, .row_size = size, .rows = 1};
}

/* Of the byte that is `offset` bytes into its rows. */
uint64_t area_address(const struct area *area, uint64_t offset);
uint64_t area_end(const struct area *area);
/* Whether any of its bytes lies in the range; its gaps do not count. */
bool area_meets(const struct area *area, uint64_t start, uint64_t size);

#endif
