/* A touch as the history keeps it, which is smaller. */
#ifndef CLRACE_HISTORY_ACCESS_H
#define CLRACE_HISTORY_ACCESS_H

#include "history/touch.h"

struct strided {
    struct region region;
    /* These belong to access_index.c. */
    struct span key;
    struct fold *fold;
    struct access *access;
};

struct access {
    struct span span; /* the hull, at its command's position */
    struct command *command;
    /* Of the repeats that it took the place of, the latest and a much earlier one; or NULL. They
     * count again if its command turns out to have failed. */
    struct command *replaced[2];
    struct memory *memory;
    struct strided *strided; /* NULL if it fills its hull */
    const struct kernel_place *place;
    const char *doubt;
    struct access *prev, *next;
    int argument;
    uint8_t use;
    bool needs_footprint, is_indexed;
    bool has_fallen_back; /* its command lies before its position */
};

/* With `needs_footprint`, the touch's region is a bound and its use may have several bits. */
struct access *access_new(const struct touch *touch, bool needs_footprint);
/* Makes it the access of a repeat. */
void access_renew(struct access *access, const struct touch *repeat);
/* It takes the place of an earlier repeat, or is a piece of `other`. */
void access_inherit(struct access *access, const struct access *other);
/* Its command has failed: gives it a replaced one that has not, if there is one. */
void access_fall_back(struct access *access);
void access_free(struct access *access);
/* About how many bytes it keeps in memory. */
size_t access_weight(const struct access *access);
void access_read(const struct access *access, struct touch *touch);

/* Whether any conflict with one would be the same finding with the other. */
bool access_is_repeat(const struct access *access, const struct touch *touch, bool needs_footprint);
/* Whether the touch is a repeat that nothing can follow without following the access too. */
bool access_yields_to(const struct access *access, const struct touch *touch, bool needs_footprint);

#endif
