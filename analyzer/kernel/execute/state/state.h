/* One pass over a launch. Workers are threads; each runs groups, whose items run on fibres. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_STATE_H
#define CLRACE_KERNEL_EXECUTE_STATE_STATE_H

#include "base/arena.h"
#include "kernel/execute/state/fibre.h"
#include "kernel/execute/state/program.h"

#include <stdatomic.h>
#include <time.h>

/* The memory that a barrier or fence can name. Their flags are 1 << this. */
enum run_fenced { FENCED_LOCAL, FENCED_GLOBAL, FENCED_COUNT };
enum { FENCE_BOTH = 3, FENCE_IMAGES = 4 };

/* As OpenCL C numbers them. */
enum run_scope { SCOPE_ITEM, SCOPE_GROUP, SCOPE_DEVICE, SCOPE_ALL_DEVICES, SCOPE_SUB_GROUP };
enum run_order { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_BOTH, ORDER_SEQUENTIAL };

/* The strict order is that of fences, releases and acquires. In the loose one every atomic is all
 * three. */
enum run_strictness { ORDER_STRICT, ORDER_LOOSE, STRICTNESS_COUNT };

/* In `uses`, beside a bit for each enum execute_action. */
enum { USE_UNSET = 16, USE_SHARED = 32 };

/* A storage or a variable that work-items share, with its shadows. A granule is as many bytes as
 * no access divides. */
struct run_bank {
    uint8_t *data;
    uint64_t size;
    unsigned shift; /* from bytes to granules */
    bool may_be_written;
    bool is_absent;
    const struct run_site *unset_store; /* the first that copied uninitialised bytes into it */
    struct execute_target unset_source;
    struct execute_spans uninitialized;
    const char *variable;    /* the name of one that is handed back */
    uint8_t *uses;           /* by granule; only of global memory */
    run_taint *taints;       /* by byte; NULL if all are 0 */
    struct race_cell *cells; /* by granule */
};

/* What pointers derived from one root may reach. */
struct run_view {
    uint64_t address; /* of its first byte, in the kernel's eyes */
    uint64_t start;   /* in its bank, or in an item's private memory */
    uint32_t bank;    /* global or local, as the space says */
    bool forbids_reads, forbids_writes;
    struct execute_target target;
    const struct execute_image *image;
};

struct run_spot {
    const struct run_view *view; /* NULL if the pointer leads nowhere */
    uint64_t offset;
};

/* Who did what. Items are numbered through the launch, as if every group were full. */
struct run_witness {
    const struct run_site *site;
    enum execute_action action;
    uint64_t item;
    uint64_t offset, size;
};

struct run_origin {
    const struct run_view *view;
    struct run_witness read;
};

/* An item's place in the orders of memory/sync.c. */
struct run_knowledge {
    uint32_t known[STRICTNESS_COUNT];
    uint32_t unfenced; /* what its next fence acquires */
    uint32_t fence_times[FENCED_COUNT];
    bool is_fence_narrow;
};

/* The queries of get_global_id and the like have a fourth entry for any higher dimension. */
enum { RUN_AXES = 4 };

struct run_item {
    int64_t fuel; /* turns of loops until the next tick */
    uint64_t global_id[RUN_AXES], local_id[RUN_AXES];
    uint32_t index; /* in its group */
    enum { ITEM_READY, ITEM_AT_GROUP, ITEM_AT_SUB_GROUP } state;
    struct run_group *group;
    const struct quick_window *windows; /* by view, in the quick pass */
    struct fibre fibre;
    const struct run_site *meeting;
    uint64_t operands[RUN_MAX_OPERANDS];
    struct run_worker *worker;
    const uint8_t *arguments;
    uint8_t *private_data;
    run_taint *private_taints;
    uint64_t origins[2]; /* of the pointers without a root that it next reads and writes through */
    uint64_t turns;      /* up to the last tick */
    /* The lanes that a hook takes or gives. */
    run_taint taints[RUN_MAX_LANES];
    uint64_t value[RUN_MAX_LANES];
    struct run_item_history {
        bool is_inexact;  /* an inexact value has steered it */
        bool is_derailed; /* an uninitialised one has */
        bool is_lost;     /* its next access has an uninitialised address */
        uint32_t repeats; /* of the last atomic that changed nothing */
        uint64_t polled;
        struct run_knowledge knowledge;
    } history;
    void *allocation;
};

struct run_copy {
    const struct run_site *site;
    uint64_t event;
    uint32_t time;
};

/* Times count a worker's barriers and fences. What a group did before these is ordered. */
struct run_barrier_times {
    uint32_t fenced[FENCED_COUNT], any;
};

struct run_group {
    uint64_t id[RUN_AXES], size[RUN_AXES];
    uint64_t enqueued_size[RUN_AXES], global_size[RUN_AXES], group_count[RUN_AXES];
    uint64_t global_offset[RUN_AXES], dimensions, sub_group_size;
    uint64_t first_item, first_global_id[3], next_local_id[3];
    uint32_t item_count;
    struct run_item **items; /* NULL for one that has ended */
    uint32_t started, ended;
    /* A round runs each item that is ready, once and in order. */
    struct run_round {
        uint32_t cursor, at_group, at_sub_group;
        bool is_everyone_ready;
        bool is_mixed; /* not all at the group's meeting are as the first */
        const struct run_item *first_at_group;
    } round;
    struct run_group_history {
        uint64_t meetings, copied_at; /* the latter counts to the last copy or wait */
        uint64_t turns;               /* of all its items, up to their last ticks */
        const struct run_site *loop;  /* of the last tick */
        uint64_t last_event, copy_event;
        unsigned fences;  /* the flags of the fences since the last barrier */
        bool is_inexact;  /* one of its items is */
        bool is_derailed; /* its items have diverged */
    } history;
    struct run_bank *banks;
    /* The quick pass's first stamp of the group, and of the time since its last barrier. */
    uint32_t first_stamps[FENCED_COUNT], stamps[FENCED_COUNT];
    struct run_barrier_times times, *sub_group_times;
    ARRAY(struct run_copy) copies; /* in flight */
    struct run_group *next;
};

/* Why a pass ended early. */
enum run_stop {
    STOP_NONE,
    STOP_SUSPECT,    /* the quick pass met what only the careful one can judge */
    STOP_MISALIGNED, /* an access divides a granule */
    STOP_SLOW,       /* optimised code would be done sooner, though it must be compiled */
    STOP_OVER_LIMIT,
    STOP_UNCHECKED
};

struct run_worker {
    struct run *run;
    struct fibre fibre;
    ARRAY(struct run_item *) idle_items, all_items;
    struct quick_window *windows;
    uint32_t stamps[FENCED_COUNT];
    uint64_t steps;      /* not yet added to the run's */
    uint64_t idle_turns; /* spent waiting since anything changed */
    uint32_t time;
    ARRAY(struct run_origin) origins;
    struct sync *sync;
};

struct run {
    const struct run_program *program;
    const struct execute_launch *launch;
    struct arena arena;
    struct run_group shape; /* what all groups have in common */
    uint64_t group_count, group_capacity;
    bool is_size_guessed;
    uint8_t *arguments;
    ARRAY(struct run_view) views; /* by root; then the objects that are no argument */
    ARRAY(const struct run_view *) shared_views;      /* of SVM and USM, by address */
    ARRAY(struct run_bank) global_banks, local_banks; /* the storages come first */
    bool is_order_seen; /* what it does may depend on the order of groups */
    bool is_parallel;
    int64_t quantum; /* an item's fuel */
    uint64_t step_limit, turn_limit;
    double start_seconds, patience; /* of processor time; 0 for no end to it */
    _Atomic uint64_t steps, next_group;
    _Atomic enum run_stop stop;
    const char *unchecked, *remedy;
    const struct run_site *long_loop;
    struct hazard_entry *hazards;
};

static inline double run_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline uint64_t run_item_number(const struct run_item *item)
{
    return item->group->first_item + item->index;
}

static inline bool run_is_careful(const struct run_item *item)
{
    return !item->windows;
}

static inline struct run_witness run_witness_of(const struct run_item *item,
                                                const struct run_site *site)
{
    return (struct run_witness){site, site->action, run_item_number(item), 0, 0};
}

static inline run_taint run_worse_taint(run_taint a, run_taint b)
{
    return a > b ? a : b;
}

/* Of the result of arithmetic. */
static inline run_taint run_derived_taint(run_taint a, run_taint b)
{
    return (run_taint)(run_worse_taint(a, b) & ~TAINT_COPIED);
}

#endif
