/* The quick pass's accesses. It only tells whether a launch is beyond suspicion, and leaves the
 * rest to the careful pass, so it needs no witnesses and its workers share next to nothing. */
#ifndef CLRACE_KERNEL_EXECUTE_MEMORY_QUICK_H
#define CLRACE_KERNEL_EXECUTE_MEMORY_QUICK_H

#include "kernel/execute/state/state.h"

/* The stamps of the last write and read, which name an item between two barriers. Stamps are even
 * and grow; an odd one is of an atomic. Each worker has its own cells, and workers notice each
 * other in the banks' `uses`. */
struct quick_cell {
    uint32_t write, read;
};

struct quick_window;
typedef uint8_t *quick_hook(struct run_item *item, const struct quick_window *window,
                            uint64_t pointer, uint64_t size);

/* A view, as one worker reaches it. Its pointers lead to the view's first byte. */
struct quick_window {
    /* Hooks by enum execute_action, made for its kind of memory. Each gives the bytes, or stops the
     * item. */
    quick_hook *hooks[RUN_ACCESS_ACTIONS];
    uint64_t address;
    uint64_t readable, writable; /* bytes */
    uint8_t *data;
    struct quick_cell *cells; /* NULL if nothing writes the bank */
    uint8_t *uses;
    uint64_t private_start;
    uint64_t granule_mask;
    unsigned shift;
    enum execute_space space;
};

/* Gives a worker its windows, on the local memory of its one group. */
void quick_open(struct run_worker *worker, const struct run_group *group, struct arena *arena);
void quick_begin_group(struct run_worker *worker, struct run_group *group);
void quick_pass_barrier(struct run_worker *worker, struct run_group *group, enum run_fenced memory);

/* Gives the bytes, or stops the item. Private memory is only checked for its bounds. */
uint8_t *quick_touch(struct run_item *item, struct run_spot spot, uint64_t size,
                     enum execute_action action);
/* Hooks. */
const struct quick_window *quick_find(struct run_item *item, uint64_t pointer);
_Noreturn void quick_suspect(struct run_item *item);

#endif
