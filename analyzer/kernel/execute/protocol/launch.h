/* A launch with its data, as the executor takes it. */
#ifndef CLRACE_KERNEL_EXECUTE_PROTOCOL_LAUNCH_H
#define CLRACE_KERNEL_EXECUTE_PROTOCOL_LAUNCH_H

#include "kernel/ir/launch.h"

#define EXECUTE_NONE UINT32_MAX

/* The bytes start + i * stride + j, for each i < count and j < size. */
struct execute_span {
    uint64_t start, size, stride, count;
};

struct execute_spans {
    const struct execute_span *items;
    size_t count;
};

/* An allocation, or the part of one that the launch can reach. Storages do not overlap. */
struct execute_storage {
    const void *bytes; /* NULL if not captured: to read what they held is then `unchecked` */
    uint64_t size;
    struct execute_spans uninitialized;
};

/* Texels lie as struct kernel_image says, from the object's start. */
struct execute_image {
    uint32_t channel_order, channel_type; /* as in cl_image_format; 0 for what is no image */
    struct kernel_image layout;
};

/* A buffer, sub-buffer, image, or block of SVM or USM: what a pointer has to stay within. */
struct execute_object {
    uint32_t storage;
    uint64_t offset, size;
    uint64_t address; /* of an SVM or USM block, which pointers in memory may lead to; else 0 */
    bool forbids_reads, forbids_writes; /* CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY */
    struct execute_image image;
    /* If it holds the present value of this program-scope variable. One that no object stands for
     * has its initial value. */
    const char *variable;
};

/* A sampler as OpenCL C writes it: these, joined by `|`. */
enum execute_sampler {
    EXECUTE_NORMALIZED = 1,
    EXECUTE_CLAMP_TO_EDGE = 2,
    EXECUTE_CLAMP = 4,
    EXECUTE_REPEAT = 6,
    EXECUTE_MIRRORED_REPEAT = 8,
    EXECUTE_NEAREST = 0x10,
    EXECUTE_LINEAR = 0x20
};

struct execute_argument {
    enum execute_form {
        EXECUTE_UNKNOWN, /* the launch is then `unchecked` */
        EXECUTE_VALUE,   /* `size` bytes at `value` */
        EXECUTE_NULL,    /* a null pointer, or `size` bytes of local memory */
        EXECUTE_OBJECT,  /* points `offset` bytes into `object` */
        EXECUTE_SAMPLER
    } form;
    const void *value;
    uint64_t size, offset;
    uint32_t object;
    uint32_t sampler; /* enum execute_sampler */
};

/* 0 chooses the default. A step is a work-item, or one turn of a loop in one work-item; most take
 * 5 to 50 ns. Only the limits on steps and turns stop a launch at the same point every time. */
struct execute_limits {
    uint64_t steps;   /* default: none */
    uint64_t turns;   /* after which a loop counts as endless; default: 2^30 */
    uint64_t memory;  /* bytes; default: half of the machine's */
    uint32_t seconds; /* of processor time; default: an hour */
    uint32_t threads; /* default: one a core */
};

/* All give the same result, so only tests and benchmarks have a reason to choose. */
enum execute_pass {
    EXECUTE_BEST_PASS,
    EXECUTE_CAREFUL,
    EXECUTE_QUICK,
    EXECUTE_OPTIMISED,
    EXECUTE_PASS_COUNT
};

struct execute_launch {
    struct trace_geometry geometry;
    uint32_t sub_group_size; /* as the driver would choose it; 0 if unknown */
    const struct execute_argument *arguments;
    size_t argument_count;
    const struct execute_object *objects;
    size_t object_count;
    const struct execute_storage *storages;
    size_t storage_count;
    struct execute_limits limits;
    enum execute_pass first_pass;
};

#endif
