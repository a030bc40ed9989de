#include "calls/shapes.h"

#include "base/word_cache.h"
#include "calls/query.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef bool size_reader(uint64_t *sizes, const size_t *from, size_t count);

static bool read_proven(uint64_t *sizes, const size_t *from, size_t count)
{
    if (from)
        memcpy(sizes, from, count * sizeof *sizes);
    return from != NULL;
}

/* The kernel reads it for us, so a bad pointer is an error and not a fault. */
static bool read_unproven(uint64_t *sizes, const size_t *from, size_t count)
{
    int saved_errno = errno;
    struct iovec to_span = {sizes, count * sizeof *sizes};
    struct iovec from_span = {(void *)from, to_span.iov_len};
    long size = syscall(SYS_process_vm_readv, getpid(), &to_span, 1L, &from_span, 1L, 0L);
    errno = saved_errno;
    return size == (long)to_span.iov_len;
}

static struct word_cache known_images;
static _Atomic uint64_t image_epoch;

static union image_facts facts_of(const struct trace_memory *image)
{
    return (union image_facts){.type = (uint16_t)image->image_type,
                               .mip_levels = (uint16_t)image->mip_levels,
                               .pixel_size = image->pixel_size};
}

void shape_note_image(uint64_t handle, const struct trace_memory *image)
{
    uint64_t key = word_cache_key(handle, image_epoch);
    word_cache_put(&known_images, key, facts_of(image).word);
}

void shape_forget_images(void)
{
    image_epoch++;
}

/* The driver is asked only about handles that it has accepted, and only if it must be: by the end
 * of a blocking call another thread may have released the image. */
static void learn_images(struct shape *shape, bool may_ask)
{
    for (struct side *side = shape->sides; side < shape->sides + 2; side++) {
        if (side->space != TRACE_IN_IMAGE || side->image.word)
            continue;
        uint64_t key = word_cache_key(word(side->base), image_epoch), known;
        if (word_cache_get(&known_images, key, &known)) {
            side->image.word = known;
        } else if (may_ask) {
            struct trace_memory image = {0};
            query_image(&image, word(side->base));
            side->image = facts_of(&image);
        }
    }
}

/* The level of a mipmapped image follows the coordinates that its type uses. */
static bool read_image_origin(struct trace_region *region, const struct side *side,
                              size_reader *read)
{
    uint32_t type = side->image.type;
    size_t level_at = type == CL_MEM_OBJECT_IMAGE1D                                          ? 1
                      : type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2
                                                                                             : 3;
    uint64_t origin[4] = {0};
    if (!read(origin, side->origin, side->image.mip_levels > 1 && level_at == 3 ? 4 : 3))
        return false;
    if (side->image.mip_levels > 1) {
        region->mip_level = (uint32_t)origin[level_at];
        origin[level_at] = 0;
    }
    memcpy(region->origin, origin, sizeof region->origin);
    return true;
}

static void set_pitches(struct trace_region *region, size_t row_pitch, size_t slice_pitch)
{
    region->row_pitch = row_pitch ? row_pitch : region->extent[0];
    region->slice_pitch = slice_pitch ? slice_pitch : region->row_pitch * region->extent[1];
}

/* Turns an extent in pixels into one in bytes. */
static void lay_out_pixels(struct trace_region *region, union image_facts image, size_t row_pitch,
                           size_t slice_pitch)
{
    region->extent[0] *= image.pixel_size;
    /* The second coordinate of such an array counts slices. */
    if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        set_pitches(region, slice_pitch ? slice_pitch : row_pitch, 0);
    else
        set_pitches(region, row_pitch, slice_pitch);
}

static void join_packed_rows(struct trace_region *region)
{
    uint64_t *extent = region->extent;
    if (region->row_pitch != extent[0] || region->slice_pitch != extent[0] * extent[1])
        return;
    extent[0] *= extent[1] * extent[2];
    extent[1] = extent[2] = 1;
    region->row_pitch = region->slice_pitch = 0;
}

/* `region` comes with the command's extent. */
static bool place_side(struct trace_region *region, const struct side *side,
                       const struct side *other, size_reader *read)
{
    region->space = side->space;
    region->writes = side->access == WRITES;
    region->base = word(side->base);
    if (side->space == TRACE_IN_IMAGE)
        return read_image_origin(region, side, read);
    if (other->space != TRACE_IN_IMAGE) {
        set_pitches(region, side->row_pitch, side->slice_pitch);
        return read(region->origin, side->origin, 3);
    }
    region->origin[0] = side->offset;
    lay_out_pixels(region, other->image, side->row_pitch, side->slice_pitch);
    join_packed_rows(region);
    return other->image.pixel_size != 0;
}

/* A memory object whose region cannot be told is still on file, as a use. */
static void describe(struct call *call, const struct shape *shape, size_reader *read)
{
    struct trace_region blank = {0};
    bool has_extent = read && read(blank.extent, shape->extent, 3);
    size_t *count = &call->record.enqueue.region_count;
    *count = call->record.use_count = 0;
    for (int i = 0; i < 2; i++) {
        const struct side *side = &shape->sides[i];
        call->regions[*count] = blank;
        if (has_extent && side->base &&
            place_side(&call->regions[*count], side, &shape->sides[!i], read))
            ++*count;
        else if (side->space != TRACE_IN_POINTER)
            call_use(call, TRACE_OBJECT_MEMORY, word(side->base));
    }
}

void shape_describe_before(struct call *call, struct shape *shape)
{
    bool may_never_return = call->record.enqueue.blocking && record_is_on();
    learn_images(shape, false);
    describe(call, shape, may_never_return ? read_unproven : NULL);
}

void shape_describe_after(struct call *call, struct shape *shape)
{
    if (!record_is_on())
        return;
    learn_images(shape, true);
    describe(call, shape, read_proven);
    call_restate(call);
}

size_t shape_span(const struct shape *shape, size_t row_pitch, size_t slice_pitch)
{
    struct trace_region bytes = {0};
    if (!read_proven(bytes.extent, shape->extent, 3) || !bytes.extent[1] || !bytes.extent[2])
        return 0;
    lay_out_pixels(&bytes, shape->sides[0].image, row_pitch, slice_pitch);
    return (bytes.extent[2] - 1) * bytes.slice_pitch + (bytes.extent[1] - 1) * bytes.row_pitch +
           bytes.extent[0];
}
