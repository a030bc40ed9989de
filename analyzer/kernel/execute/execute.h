/* Runs a launch on its data, as native code in a child process, and says what it did wrong and
 * which bytes it touched. The same launch always gives the same result. */
#ifndef CLRACE_KERNEL_EXECUTE_EXECUTE_H
#define CLRACE_KERNEL_EXECUTE_EXECUTE_H

#include "kernel/kernel.h"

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
    const char *variable; /* if it holds the present value of this program-scope variable */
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
 * 5 to 50 ns. Only the limit on steps stops a launch at the same point every time. */
struct execute_limits {
    uint64_t steps;   /* default: none */
    uint64_t memory;  /* bytes; default: half of the machine's */
    uint32_t seconds; /* of processor time; default: an hour */
    uint32_t threads; /* default: one a core */
};

struct execute_launch {
    struct trace_geometry geometry;
    uint32_t sub_group_size; /* as the driver would choose it; 0 if unknown */
    /* Earlier launches may have changed the program-scope variables that no object stands for.
     * Otherwise those have their initial values. */
    bool has_stale_variables;
    const struct execute_argument *arguments;
    size_t argument_count;
    const struct execute_object *objects;
    size_t object_count;
    const struct execute_storage *storages;
    size_t storage_count;
    struct execute_limits limits;
};

enum execute_hazard_kind {
    /* One event, the access. */
    EXECUTE_OUT_OF_BOUNDS,
    EXECUTE_NULL_POINTER,
    EXECUTE_ACCESS_VIOLATION,
    /* The use, then the read that fetched the bytes from the target, unless that is a plain
     * private variable. */
    EXECUTE_UNINITIALIZED,
    /* The earlier access, then the later. */
    EXECUTE_RACE,
    /* A work-item at a barrier, copy, wait or group function; then one that is at another, or has
     * ended (EXECUTE_ENDS), or is at the same with other arguments. */
    EXECUTE_DIVERGENCE,
    EXECUTE_DIFFERING_ARGUMENTS,
    /* One event: the copy, the wait, the loop. */
    EXECUTE_UNWAITED_COPY,
    EXECUTE_INVALID_EVENT,
    EXECUTE_ENDLESS_LOOP
};

/* What would have ordered a race. */
enum execute_gap {
    EXECUTE_NO_BARRIER,   /* within a work-group */
    EXECUTE_OTHER_GROUP,  /* nothing within a launch but atomics */
    EXECUTE_NO_FENCE,     /* a barrier lies between them, without the flag for this memory */
    EXECUTE_NO_WAIT,      /* one side is an asynchronous copy */
    EXECUTE_NARROW_SCOPE, /* both are atomic, and a scope leaves the other out */
    EXECUTE_LOCK_STEP,    /* a sub-group barrier lies between them, or both are volatile */
    EXECUTE_NO_RELEASE    /* atomics order them in time, without a fence or a release and acquire */
};

/* Why a hazard is only a warning. */
enum execute_doubt {
    EXECUTE_CERTAIN,
    EXECUTE_SAME_VALUE,   /* both sides of a race store the same bytes */
    EXECUTE_INEXACT,      /* it rests on an inexact built-in, or on a read out of bounds */
    EXECUTE_GUESSED_SIZE, /* it may rest on a size of groups or sub-groups that the driver chose */
    EXECUTE_CUSTOMARY,    /* volatile or unfenced signalling, which OpenCL 1.2 leaves open */
    EXECUTE_STEP_LIMIT    /* the loop might have ended later */
};

enum execute_action {
    EXECUTE_READS,
    EXECUTE_WRITES,
    EXECUTE_READS_ATOMICALLY,
    EXECUTE_WRITES_ATOMICALLY,
    /* Uses of a value. One that is stored EXECUTE_WRITES. */
    EXECUTE_BRANCHES,
    EXECUTE_ADDRESSES,
    EXECUTE_CALLS, /* also a barrier, copy, wait or group function */
    EXECUTE_LOOPS,
    EXECUTE_ENDS
};

struct execute_event {
    enum execute_action action;
    const char *function;             /* the built-in, or NULL */
    const struct kernel_place *place; /* may be NULL */
    uint64_t global_id[3], local_id[3], group_id[3];
    int64_t offset;   /* of an access, in bytes from the target's start */
    uint64_t size;    /* of an access; offset / size is the index */
    int64_t texel[3]; /* in place of `offset`, for an image out of bounds */
};

enum execute_space { EXECUTE_PRIVATE, EXECUTE_GLOBAL, EXECUTE_CONSTANT, EXECUTE_LOCAL };

/* The memory that a hazard is about. */
struct execute_target {
    enum execute_space space;
    const char *name;          /* of the parameter or variable; NULL if unknown */
    uint32_t argument, object; /* each may be EXECUTE_NONE */
    uint64_t size;
};

/* The first of its kind at its lines. */
struct execute_hazard {
    enum execute_hazard_kind kind;
    enum execute_doubt doubt;
    enum execute_gap gap; /* of a race */
    struct execute_target target;
    struct execute_event events[2];
    size_t event_count;
    uint64_t count; /* how often it happened */
};

/* What the launch did to one object. Objects that overlap share the accesses to common bytes. */
struct execute_footprint {
    /* By the first four of enum execute_action. Spans ascend, from the object's start. */
    struct execute_spans touched[4];
    const struct kernel_place *places[4]; /* a line that makes such an access, or NULL */
};

struct execute_output {
    const void *bytes;
    uint64_t size;
    struct execute_spans uninitialized; /* never written, or copied from what was not */
    const char *variable;               /* for a program-scope variable, its name */
};

struct execute_result {
    /* Why the launch was not run to its end and what to do about it; both NULL if it was. Then the
     * hazards so far still hold, but there are no footprints and no outputs. */
    const char *unchecked, *remedy;
    bool is_over_limit; /* higher limits might finish it */
    const struct execute_hazard *hazards;
    size_t hazard_count;
    const struct execute_footprint *footprints; /* by object */
    /* By storage; then the program-scope variables that no object stood for. */
    const struct execute_output *outputs;
    size_t output_count;
    uint64_t steps;
};

/* The child starts at the first launch, and compiles a kernel when it is first run. One executor
 * serves one thread and one kernel_analyzer, and is freed before that. */
struct executor *executor_new(void);
void executor_free(struct executor *executor);
/* The result is valid until the next call; its places and the names in its hazards last as long
 * as the executor. Code with an obstacle is `unchecked`. */
const struct execute_result *executor_run(struct executor *executor, struct kernel_code *code,
                                          const struct execute_launch *launch);

#endif
