#include "base/area.h"

/* Adds `count * pitch`. False on overflow. */
static bool advance(uint64_t *address, uint64_t count, uint64_t pitch)
{
    uint64_t distance;
    return !__builtin_mul_overflow(count, pitch, &distance) &&
           !__builtin_add_overflow(*address, distance, address);
}

bool area_make(struct area *area, uint64_t base, const struct trace_region *region)
{
    const uint64_t *extent = region->extent;
    const uint64_t pitches[3] = {1, region->row_pitch, region->slice_pitch};
    uint64_t start = base, last = base, size = 1;
    for (size_t i = 0; i < 3; i++) {
        if (!extent[i] || !advance(&start, region->origin[i], pitches[i]) ||
            !advance(&last, region->origin[i], pitches[i]) ||
            !advance(&last, extent[i] - 1, pitches[i]) ||
            __builtin_mul_overflow(size, extent[i], &size))
            return false;
    }
    *area = (struct area){start, size, extent[0], extent[1], pitches[1], pitches[2]};
    if (last - start + 1 == size)
        *area = area_of_range(start, size);
    return last < UINT64_MAX;
}

uint64_t area_address(const struct area *area, uint64_t offset)
{
    if (offset < area->row_size)
        return area->start + offset;
    uint64_t row = offset / area->row_size;
    return area->start + row / area->rows * area->slice_pitch + row % area->rows * area->row_pitch +
           offset % area->row_size;
}

uint64_t area_end(const struct area *area)
{
    return area_address(area, area->size - 1) + 1;
}

/* Rows ascend, so this finds the first that ends after `start`. */
bool area_meets(const struct area *area, uint64_t start, uint64_t size)
{
    uint64_t count = area->size / area->row_size, low = 0;
    for (uint64_t high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (area_address(area, middle * area->row_size) + area->row_size <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return size && low < count && area_address(area, low * area->row_size) < start + size;
}
