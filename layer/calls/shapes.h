/* Transfers of rectangles and of images, whose origins and extents lie behind pointers. */
#ifndef CLRACE_CALLS_SHAPES_H
#define CLRACE_CALLS_SHAPES_H

#include "calls/enqueue.h"

union image_facts {
    struct {
        uint16_t type, mip_levels;
        uint32_t pixel_size;
    };
    uint64_t word; /* 0 while they are unknown */
};

struct side {
    enum trace_space space;
    enum access access;
    const void *base;     /* a cl_mem or a host pointer; NULL if there is no such side */
    const size_t *origin; /* NULL for the bytes that an image is copied to or from */
    size_t row_pitch, slice_pitch;
    size_t offset; /* of such bytes in a buffer */
    union image_facts image;
};

/* The source, if any, comes first. */
struct shape {
    const size_t *extent;
    struct side sides[2];
};

static inline struct side side_in_buffer(enum access access, cl_mem buffer, const size_t *origin,
                                         size_t row_pitch, size_t slice_pitch)
{
    return (struct side){TRACE_IN_BUFFER, access,      buffer,     origin,
                         row_pitch,       slice_pitch, .offset = 0};
}

static inline struct side side_in_host(enum access access, const void *pointer,
                                       const size_t *origin, size_t row_pitch, size_t slice_pitch)
{
    struct side side = side_in_buffer(access, (cl_mem)pointer, origin, row_pitch, slice_pitch);
    side.space = TRACE_IN_POINTER;
    return side;
}

static inline struct side side_in_image(enum access access, cl_mem image, const size_t *origin)
{
    return (struct side){
        .space = TRACE_IN_IMAGE, .access = access, .base = image, .origin = origin};
}

static inline struct side side_of_pixels(enum access access, cl_mem buffer, size_t offset)
{
    return (struct side){
        .space = TRACE_IN_BUFFER, .access = access, .base = buffer, .offset = offset};
}

/* At the creation of an image, for its transfers. */
void shape_note_image(uint64_t handle, const struct trace_memory *image);
/* A function that is not modelled may make an image at the address of a released one. */
void shape_forget_images(void);

/* These fill in the command's regions: before its entry, and again after success. */
void shape_describe_before(struct call *call, struct shape *shape);
void shape_describe_after(struct call *call, struct shape *shape);

/* After success: how many bytes the pixels of sides[0] span at these pitches. */
size_t shape_span(const struct shape *shape, size_t row_pitch, size_t slice_pitch);

#endif
