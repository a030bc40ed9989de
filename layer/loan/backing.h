/* Which host bytes stand behind a region: plain memory, or the array of a CL_MEM_USE_HOST_PTR
 * object or of a view of one. The functions need the order's lock. */
#ifndef CLRACE_LOAN_BACKING_H
#define CLRACE_LOAN_BACKING_H

#include "base/opencl.h"
#include "loan/ledger.h"

/* Whether any object has ever had a host pointer, and any block been the device's. Both may be read
 * without the lock. */
extern atomic_bool backing_has_objects, backing_has_device_blocks;

struct backing {
    uint64_t handle;
    uint64_t start, size; /* 0 for an object with no host pointer */
    uint64_t pixel_size, row_pitch, slice_pitch;
    bool is_view;
    bool is_read_only, is_write_only; /* for kernels */
};

void backing_add_object(uint64_t handle, const struct trace_memory *memory);
/* NULL unless it has a host pointer. */
const struct backing *backing_find(uint64_t handle);

/* Memory that belongs to the driver. SVM and USM are never lent; mapped memory can be. Those blocks
 * of SVM and USM that the host may not touch unmapped are also listed as the device's. */
enum driver_memory { DRIVER_SHARED, DRIVER_DEVICES, DRIVER_MAPPED, DRIVER_MEMORY_KINDS };

void backing_add_block(enum driver_memory kind, uint64_t start, uint64_t size);
const struct range *backing_find_block(enum driver_memory kind, uint64_t address);
/* Gives the end of the block, or 0 if there is none. */
uint64_t backing_remove_block(enum driver_memory kind, uint64_t start);

/* False if the region has no host bytes to lend. */
bool backing_locate(const struct trace_region *region, struct area *area);
void backing_after_fork(void);

#endif
