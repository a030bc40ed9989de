#include "model/objects/layout.h"

#include "model/state/opencl.h"

static const uint64_t no_origin[3];

static uint64_t at_least_one(uint64_t count)
{
    return count ? count : 1;
}

struct kernel_image layout_of_image(const struct trace_memory *record, bool takes_pitches)
{
    struct kernel_image image = {0};
    bool layers_are_rows = record->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    uint64_t slices = record->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? record->layers
                      : record->image_type == CL_MEM_OBJECT_IMAGE3D     ? record->depth
                                                                        : 1;
    image.pixel_size = (uint32_t)at_least_one(record->pixel_size);
    image.extent[0] = at_least_one(record->width);
    image.extent[1] = at_least_one(layers_are_rows ? record->layers : record->height);
    image.extent[2] = at_least_one(slices);
    uint64_t row = image.extent[0] * image.pixel_size;
    uint64_t pitch =
        layers_are_rows && record->slice_pitch ? record->slice_pitch : record->row_pitch;
    image.pitch[0] = takes_pitches && pitch > row ? pitch : row;
    uint64_t slice = image.pitch[0] * image.extent[1];
    image.pitch[1] = takes_pitches && record->slice_pitch > slice ? record->slice_pitch : slice;
    return image;
}

uint64_t layout_level_size(const struct kernel_image *image)
{
    return (image->extent[2] - 1) * image->pitch[1] + (image->extent[1] - 1) * image->pitch[0] +
           image->extent[0] * image->pixel_size;
}

bool layout_box(uint64_t base, const uint64_t origin[3], const uint64_t extent[3],
                const uint64_t pitch[3], struct region *region)
{
    region->start = base + origin[0] * pitch[0] + origin[1] * pitch[1] + origin[2] * pitch[2];
    region->size = extent[0] * pitch[0];
    region->stride_count = 0;
    for (int axis = 1; axis < 3; axis++)
        if (extent[axis] != 1)
            region->strides[region->stride_count++] =
                (struct region_stride){pitch[axis], extent[axis]};
    return region_normalize(region);
}

bool layout_copied_bytes(const struct trace_memory *record, struct region *region)
{
    if (!record->copied_pointer)
        return false;
    *region = (struct region){.start = record->copied_pointer, .size = record->size};
    if (record->kind != TRACE_IMAGE)
        return region_normalize(region);
    struct kernel_image image = layout_of_image(record, true);
    return layout_box(record->copied_pointer, no_origin, image.extent,
                      (uint64_t[]){image.pixel_size, image.pitch[0], image.pitch[1]}, region);
}

struct region layout_mapped_view(const struct trace_enqueue *map, uint32_t pixel_size)
{
    struct region hull = {.start = map->mapped_pointer, .size = map->mapped_size}, rows;
    if (!region_normalize(&hull))
        return (struct region){0};
    if (map->region_count == 0 || map->regions->space != TRACE_IN_IMAGE)
        return hull;
    const uint64_t *extent = map->regions->extent;
    uint64_t pitch[3] = {pixel_size, map->mapped_pitches[0], map->mapped_pitches[1]};
    /* With one direction of rows the size tells their pitch, whichever the driver calls it. */
    uint64_t count = extent[1] == 1 ? extent[2] : extent[2] == 1 ? extent[1] : 0;
    if (count > 1)
        pitch[1] = pitch[2] = (hull.size - extent[0] * pixel_size) / (count - 1);
    bool fits = layout_box(hull.start, no_origin, extent, pitch, &rows) &&
                region_end(&rows) == region_end(&hull);
    return fits ? rows : hull;
}
