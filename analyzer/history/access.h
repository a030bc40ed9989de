/* A touch as the history keeps it, which is smaller. */
#ifndef CLRACE_HISTORY_ACCESS_H
#define CLRACE_HISTORY_ACCESS_H

#include "history/touch.h"

struct access {
    struct span span; /* the hull, at its command's position */
    struct command *command;
    struct memory *memory;
    struct region *strided; /* NULL if it fills its hull */
    const struct kernel_place *place;
    const char *doubt;
    struct access *prev, *next;
    int argument;
    uint8_t use;
    bool needs_footprint, is_indexed;
};

/* With `needs_footprint`, the touch's region is a bound and its use may have several bits. */
struct access *access_new(const struct touch *touch, bool needs_footprint);
/* Makes it the access of a repeat. It must not be in a tree. */
void access_renew(struct access *access, const struct touch *repeat);
void access_free(struct access *access);
/* About how many bytes it keeps in memory. */
size_t access_weight(const struct access *access);
void access_read(const struct access *access, struct touch *touch);

/* Whether any conflict with one would be the same finding with the other. */
bool access_is_repeat(const struct access *access, const struct touch *touch, bool needs_footprint);
/* Whether the touch is a repeat that nothing can follow without following the access too. */
bool access_yields_to(const struct access *access, const struct touch *touch, bool needs_footprint);

#endif
