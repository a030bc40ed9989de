/* The bytes that a box of work-items touches at one access. */
#ifndef CLRACE_KERNEL_ABSTRACT_TOUCH_H
#define CLRACE_KERNEL_ABSTRACT_TOUCH_H

#include "kernel/abstract/machine.h"

struct toucher {
    struct observer observer;
    uint32_t only; /* the one object that matters, or IR_NONE for all that are shared */
    /* The region is normal, lies within the object and counts from its start. */
    void (*touch)(struct toucher *toucher, const struct step *step, uint32_t object,
                  const struct region *region, const char *doubt);
};

/* The `watch` of a toucher's observer. */
bool touch_watch(struct observer *observer, struct machine *machine, const struct step *step);

#endif
