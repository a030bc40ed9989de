/* Which bytes of its private arrays every work-item of a box is sure to have written. */
#ifndef CLRACE_KERNEL_CHECKS_ASSIGNED_H
#define CLRACE_KERNEL_CHECKS_ASSIGNED_H

#include "kernel/checks/ledger.h"

struct assigned_object {
    uint32_t object;
    size_t first; /* in is_written */
};

/* A zeroed one is ready. */
struct assigned {
    ARRAY(struct assigned_object) objects;
    ARRAY(uint8_t) is_written;
};

/* Plays an access that lies inside an object of `size` bytes. False for a read of bytes that may
 * not be written. Takes its steps from `steps`. */
bool assigned_play(struct assigned *assigned, const struct box *box,
                   const struct ledger_entry *entry, uint64_t size, int64_t *steps);
/* For the next run. */
void assigned_clear(struct assigned *assigned);
void assigned_free(struct assigned *assigned);

#endif
