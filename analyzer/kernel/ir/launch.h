/* What a launch gives to a kernel. */
#ifndef CLRACE_KERNEL_IR_LAUNCH_H
#define CLRACE_KERNEL_IR_LAUNCH_H

#include <clrace/records.h>

/* Texel (x, y, z) lies at x * pixel_size + y * pitch[0] + z * pitch[1]; layers count as the next
 * coordinate. */
struct kernel_image {
    uint32_t pixel_size;
    uint64_t extent[3], pitch[2];
};

struct kernel_argument {
    enum { KERNEL_ARG_UNSET, KERNEL_ARG_VALUE, KERNEL_ARG_NULL, KERNEL_ARG_MEMORY } form;
    const void *value; /* KERNEL_ARG_VALUE */
    /* Bytes of the value; of local memory, for KERNEL_ARG_NULL; or from the pointer to the end of
     * its object. */
    uint64_t size;
    /* Memory arguments with one `storage` alias, each `offset` bytes into it. */
    uint64_t storage, offset;
    uint64_t slack;                   /* bytes of the object before an interior pointer */
    uint8_t forbidden_uses;           /* enum kernel_use bits, by the flags of its object */
    bool has_unknown_bounds;          /* it points into memory that OpenCL did not allocate */
    const struct kernel_image *image; /* NULL for buffers and pointers */
};

struct kernel_launch {
    struct trace_geometry geometry;
    const struct kernel_argument *arguments;
    size_t argument_count;
};

#endif
