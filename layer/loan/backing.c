#include "loan/backing.h"

#include "base/hash.h"

enum { OBJECT_BITS = 14, WINDOW = 8 };

atomic_bool backing_has_objects, backing_has_device_blocks;

static WHOLE_PAGES struct backing objects[1 << OBJECT_BITS];
static struct arena block_arena = {.limit = 64 << 20};
static BUSY struct range *blocks[DRIVER_MEMORY_KINDS];
/* If a block of SVM could not be kept, any pointer may be SVM. */
static bool has_lost_track;

/* The handle's entry or a free one; when the table is crowded, another object's. */
static struct backing *entry_for(uint64_t handle)
{
    size_t home = spread(handle, OBJECT_BITS);
    for (size_t step = 0; step < WINDOW; step++)
        if (objects[home ^ step].handle == handle || !objects[home ^ step].handle)
            return &objects[home ^ step];
    return &objects[home];
}

const struct backing *backing_find(uint64_t handle)
{
    const struct backing *object = entry_for(handle);
    return object->handle == handle && object->start ? object : NULL;
}

static uint64_t at_least_1(uint64_t count)
{
    return count ? count : 1;
}

static void lay_out_image(struct backing *image, const struct trace_memory *memory)
{
    uint64_t row_size = memory->width * memory->pixel_size, rows = at_least_1(memory->height);
    uint64_t slices = at_least_1(memory->depth) * at_least_1(memory->layers);
    image->pixel_size = memory->pixel_size;
    image->row_pitch = memory->row_pitch ? memory->row_pitch : row_size;
    image->slice_pitch = memory->slice_pitch ? memory->slice_pitch : image->row_pitch * rows;
    image->size = (slices - 1) * image->slice_pitch + (rows - 1) * image->row_pitch + row_size;
    /* Calls name the layer of such an array where others name the row. */
    if (memory->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        image->row_pitch = image->slice_pitch;
}

void backing_add_object(uint64_t handle, const struct trace_memory *memory)
{
    const struct backing *parent = memory->parent ? backing_find(memory->parent) : NULL;
    struct backing made = {
        .handle = handle,
        .is_view = parent != NULL,
        .start = parent ? parent->start + memory->origin : memory->host_pointer,
        .size = memory->size,
        .is_read_only = (memory->flags & CL_MEM_READ_ONLY) || (parent && parent->is_read_only),
        .is_write_only = (memory->flags & CL_MEM_WRITE_ONLY) || (parent && parent->is_write_only),
    };
    if (memory->kind == TRACE_IMAGE)
        lay_out_image(&made, memory);
    if (parent && parent->pixel_size) {
        made.size = parent->size;
        made.row_pitch = parent->row_pitch;
        made.slice_pitch = parent->slice_pitch;
    }
    /* Without a host pointer it only needs to displace a released object of the same address. */
    struct backing *object = entry_for(handle);
    if (made.start || object->handle == handle)
        *object = made;
    if (made.start)
        backing_has_objects = true;
}

void backing_add_block(enum driver_memory kind, uint64_t start, uint64_t size)
{
    struct range *block = arena_take(&block_arena, sizeof *block);
    if (!block) {
        has_lost_track = true;
        return;
    }
    block->start = start;
    block->end = start + at_least_1(size);
    ranges_add(&blocks[kind], block);
    if (kind == DRIVER_DEVICES)
        backing_has_device_blocks = true;
}

const struct range *backing_find_block(enum driver_memory kind, uint64_t address)
{
    return ranges_find(blocks[kind], address, address + 1);
}

uint64_t backing_remove_block(enum driver_memory kind, uint64_t start)
{
    struct range *block = ranges_find(blocks[kind], start, start + 1);
    if (!block)
        return 0;
    uint64_t end = block->end;
    ranges_remove(&blocks[kind], block);
    arena_give(&block_arena, block, sizeof *block);
    return end;
}

static bool locate_in_object(const struct trace_region *region, const struct backing *object,
                             struct area *area)
{
    struct trace_region bytes = *region;
    if (region->space == TRACE_IN_OBJECT) {
        bytes = (struct trace_region){.extent = {object->size, 1, 1}};
    } else if (region->space == TRACE_IN_IMAGE) {
        bytes.origin[0] *= object->pixel_size;
        bytes.extent[0] *= object->pixel_size;
        bytes.row_pitch = object->row_pitch;
        bytes.slice_pitch = object->slice_pitch;
    }
    return area_make(area, object->start, &bytes);
}

bool backing_locate(const struct trace_region *region, struct area *area)
{
    const struct backing *object =
        region->space == TRACE_IN_POINTER ? NULL : backing_find(region->base);
    bool has_bytes =
        object ? locate_in_object(region, object, area)
               : region->space == TRACE_IN_POINTER && area_make(area, region->base, region);
    return has_bytes && !has_lost_track &&
           !ranges_find(blocks[DRIVER_SHARED], area->start, area_end(area));
}

void backing_after_fork(void)
{
    arena_restart(&block_arena);
    wipe(objects, sizeof objects);
    wipe(blocks, sizeof blocks);
}
