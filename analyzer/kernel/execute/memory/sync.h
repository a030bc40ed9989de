/* The order that atomics and fences give, in the careful pass. Releases form a graph, which is
 * searched only when two accesses conflict; a clock per item would need quadratic memory. */
#ifndef CLRACE_KERNEL_EXECUTE_MEMORY_SYNC_H
#define CLRACE_KERNEL_EXECUTE_MEMORY_SYNC_H

#include "kernel/execute/state/state.h"

/* An earlier access, as far as order goes. */
struct sync_past {
    uint32_t item, time;
    enum run_fenced memory;
};

struct sync_operation {
    const void *location;
    bool is_local, reads, writes;
    enum run_order order;
    enum run_scope scope;
};

/* A hook. */
void sync_fence(struct run_item *item, uint64_t flags, uint64_t order, uint64_t scope);
void sync_atomic(struct run_item *item, struct sync_operation operation);
/* Each of the items learns what any of them knows. Some may be NULL. */
void sync_share(struct run_worker *worker, struct run_item *const *items, size_t count);
bool sync_orders(struct run_item *item, enum run_strictness strictness, struct sync_past past);
/* Starts a new time and gives it. */
uint32_t sync_advance(struct run_worker *worker);
void sync_free(struct sync *sync);

#endif
