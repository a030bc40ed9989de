/* What the translation of a kernel tells the code that runs it. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_PROGRAM_H
#define CLRACE_KERNEL_EXECUTE_STATE_PROGRAM_H

#include "base/array.h"
#include "kernel/execute/protocol/result.h"

struct run_item;

enum { RUN_ACCESS_ACTIONS = 4, RUN_MAX_LANES = 16, RUN_MAX_GRANULE = 16 };

/* Each root has addresses of its own, with room for an overrun of terabytes on either side. The
 * tags begin above every address of the host, which SVM keeps. */
enum { RUN_TAG_SHIFT = 44, RUN_FIRST_TAG = 16 };

static inline uint64_t run_root_address(uint32_t root)
{
    return (2 * ((uint64_t)root + RUN_FIRST_TAG) + 1) << (RUN_TAG_SHIFT - 1);
}

/* What is wrong with a byte, or with a lane of a value. Of two taints the greater counts. From
 * TAINT_FIRST_ORIGIN on, the value is uninitialised, and half of the number says where it is from:
 * first come the program's plain variables, then the worker's origins. */
typedef uint16_t run_taint;
enum {
    TAINT_COPIED = 1, /* a flag: no arithmetic has used the uninitialised value */
    TAINT_INEXACT = 2,
    TAINT_FIRST_ORIGIN = 4,
    TAINT_ABSENT = 0xfffe, /* memory that was not captured */
    TAINT_UNSET = 0xffff   /* memory that nothing has written */
};

struct run_number {
    uint8_t bits;
    bool is_signed, is_real;
};

enum run_operation {
    RUN_KEEP,
    RUN_REPLACE,
    RUN_COMPARE,
    RUN_ADD,
    RUN_SUBTRACT,
    RUN_MULTIPLY,
    RUN_MINIMUM,
    RUN_MAXIMUM,
    RUN_AND,
    RUN_OR,
    RUN_XOR
};

/* What the work-items of a group or sub-group do together. */
enum run_meeting {
    RUN_BARRIER, /* operands: fence flags, scope */
    RUN_REDUCE,  /* the value, and the size of a cluster or 0 */
    RUN_SCAN_INCLUSIVE,
    RUN_SCAN_EXCLUSIVE,
    RUN_SHUFFLE, /* the value, and whose to take */
    RUN_FIRST,   /* the value */
    RUN_BALLOT,  /* the predicate */
    RUN_COPY,    /* enum run_copy_operand */
    RUN_WAIT     /* the number of events, their list */
};

enum run_copy_operand { COPY_TO, COPY_FROM, COPY_COUNT, COPY_STRIDE, COPY_EVENT, RUN_MAX_OPERANDS };

/* One access, use, loop or call in the kernel's code. */
struct run_site {
    uint32_t size; /* bytes of an access, or of an element that is copied */
    uint32_t root; /* what its pointer is derived from; EXECUTE_NONE if that varies */
    uint32_t index;
    enum execute_action action;
    uint8_t lane_size;
    bool is_volatile;
    bool polls;          /* an atomic or volatile read that may be meant to see a signal */
    bool is_copy;        /* an access by an asynchronous copy */
    bool is_result_used; /* of an atomic */
    bool is_sub_group;
    bool allows_absentees;    /* a meeting that only some need come to */
    uint8_t uniform_operands; /* a bit for each that all must agree on */
    uint8_t axes;             /* of an image, without the layers */
    bool has_layers, has_real_coordinates;
    enum run_meeting meeting;
    enum run_operation operation;
    struct run_number number;
    const struct run_site *source, *destination; /* the accesses of a copy or wait */
    const char *function;
    struct kernel_place place;
};

/* All that the code may do to some memory. */
struct run_usage {
    const struct run_site *sites[RUN_ACCESS_ACTIONS]; /* the first for each action */
    unsigned alignments; /* every access's alignment and size, joined by `|` */
    unsigned operations; /* a bit for each kind of atomic write */
    bool is_order_seen;  /* an atomic's result is used */
};

/* A parameter or variable. */
struct run_root {
    enum { ROOT_VALUE, ROOT_POINTER, ROOT_STRUCTURE, ROOT_VARIABLE } kind;
    enum execute_space space;
    const char *name;
    uint64_t size;
    uint64_t argument_start; /* of a parameter, in the item's `arguments` */
    uint64_t private_start;  /* of a private variable or a structure */
    const void *initial;     /* of a global or constant variable */
    struct run_usage usage;
};

struct run_plain_variable {
    const char *name;
    uint64_t size;
};

struct run_program {
    void (*entry)(struct run_item *item);
    ARRAY(struct run_site *) sites;
    ARRAY(struct run_root) roots; /* the parameters first */
    ARRAY(struct run_plain_variable) plain_variables;
    size_t parameter_count;
    struct run_usage rootless_global, rootless_local;
    uint64_t arguments_size, private_size, stack_size, instruction_count;
    uint64_t required_size[3], required_sub_group_size;
    bool is_careful; /* it carries taints, for the careful pass */
    bool is_optimised;
    bool needs_care;             /* it does what the quick pass cannot follow */
    bool is_steered_inexactly;   /* an inexact built-in may reach a branch or an address */
    bool is_steered_by_rounding; /* any arithmetic on reals may; known only if it is careful */
    bool sees_groups;            /* the size of a group can change what it does */
    bool sees_sub_groups;
    bool may_wait;         /* a loop reads atomic or volatile global memory */
    bool may_acquire;      /* it reads atomic or volatile memory */
    bool has_memory_model; /* it has OpenCL 2.0's atomics, whose orders and scopes count */
};

static inline const struct kernel_place *run_place_of(const struct run_site *site)
{
    return site && site->place.line ? &site->place : NULL;
}

static inline bool run_action_writes(enum execute_action action)
{
    return action == EXECUTE_WRITES || action == EXECUTE_WRITES_ATOMICALLY;
}

static inline bool run_action_is_atomic(enum execute_action action)
{
    return action == EXECUTE_READS_ATOMICALLY || action == EXECUTE_WRITES_ATOMICALLY;
}

#endif
