/* What may not be given back to the driver yet, because of a pending capture. The lists need the
 * lock of capture.c. */
#ifndef CLRACE_CAPTURE_LEFTOVERS_H
#define CLRACE_CAPTURE_LEFTOVERS_H

#include "base/opencl.h"

#include <stdbool.h>

/* An event of the layer's own, or else a block that the program has freed. */
struct leftover {
    struct leftover *next;
    cl_event event;
    void (*free_block)(cl_context, void *);
    cl_context context; /* retained */
    void *block;
};

/* These two need no lock. The first gives NULL without memory. */
struct leftover *leftover_new(void);
/* Gives a chain of them back to the driver. */
void leftovers_dispose(struct leftover *first);

void leftovers_add(struct leftover *first);
/* A chain of those whose time has come. */
struct leftover *leftovers_take_due(void);
void leftovers_after_fork(void);

#endif
