/* Accesses to memory, checked before they are made. One that is out of bounds is not made. */
#ifndef CLRACE_KERNEL_EXECUTE_MEMORY_ACCESS_H
#define CLRACE_KERNEL_EXECUTE_MEMORY_ACCESS_H

#include "kernel/execute/memory/races.h"

struct run_bytes {
    uint8_t *data;     /* NULL if the access must not be made */
    run_taint *taints; /* NULL if they are all 0 and stay so */
};

struct run_bytes access_touch(struct run_item *item, const struct run_access *access);
/* The item's `taints` take or give those of the lanes; its `value` holds what is stored. */
const void *access_load(struct run_item *item, const struct run_access *read, size_t lane_size);
void access_store(struct run_item *item, struct run_access write, size_t lane_size);

/* Hooks. */
const void *access_read(struct run_item *item, const struct run_site *site, uint64_t pointer);
void access_write(struct run_item *item, const struct run_site *site, uint64_t pointer);
void access_copy(struct run_item *item, const struct run_site *site, uint64_t to, uint64_t from,
                 uint64_t size);
void access_fill(struct run_item *item, const struct run_site *site, uint64_t to, uint64_t byte,
                 uint64_t size);
/* The pointer was reached by an index outside an array of the site's size. The access is still
 * made, as it may lie within the object. */
void access_misindex(struct run_item *item, const struct run_site *site, uint64_t pointer,
                     uint64_t index);
/* Gives an enum execute_space. */
uint64_t access_space(struct run_item *item, uint64_t pointer);

#endif
