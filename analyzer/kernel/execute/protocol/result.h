/* What a launch did wrong, which bytes it touched, and what it left in them. */
#ifndef CLRACE_KERNEL_EXECUTE_PROTOCOL_RESULT_H
#define CLRACE_KERNEL_EXECUTE_PROTOCOL_RESULT_H

#include "kernel/execute/protocol/launch.h"
#include "kernel/ir/summary.h"

enum execute_hazard_kind {
    /* One event, the access. */
    EXECUTE_OUT_OF_BOUNDS,
    EXECUTE_INNER_INDEX, /* into a member or row: its `offset` is the index, its `size` the length
                          */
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
    EXECUTE_SAME_VALUE,    /* both sides of a race store the same bytes */
    EXECUTE_INEXACT,       /* it rests on an inexact built-in, or on a read out of bounds */
    EXECUTE_GUESSED_SIZE,  /* it may rest on a size of groups or sub-groups that the driver chose */
    EXECUTE_CUSTOMARY,     /* volatile or unfenced signalling, which OpenCL 1.2 leaves open */
    EXECUTE_VOLATILE_READ, /* a volatile read meets an atomic write */
    EXECUTE_STEP_LIMIT     /* the loop might have ended later */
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
    bool is_inexact; /* it may rest on an inexact built-in, or on a guessed size */
};

/* Uninitialised bytes that a launch has copied into a storage. There are none if the device may
 * have copied others: where rounding, the order of atomics or a guessed size can decide it. */
struct execute_unset_copy {
    struct execute_spans spans;
    /* Of the first such copy. */
    struct execute_target source;
    const struct kernel_place *place; /* may be NULL */
};

struct execute_output {
    const void *bytes;
    uint64_t size;
    struct execute_unset_copy unset;
    const char *variable; /* for a program-scope variable, its name */
};

struct execute_result {
    /* Why the launch was not run to its end and what to do about it; both NULL if it was. Then the
     * hazards so far still hold, but there are no footprints and no outputs. */
    const char *unchecked, *remedy;
    bool is_over_limit;                   /* higher limits might finish it */
    const struct kernel_place *long_loop; /* where one group took most of the steps, or NULL */
    const struct execute_hazard *hazards;
    size_t hazard_count;
    const struct execute_footprint *footprints; /* by object */
    /* By storage; then the program-scope variables that no object stood for. */
    const struct execute_output *outputs;
    size_t output_count;
    uint64_t steps;
};

#endif
