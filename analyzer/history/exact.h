/* The exact bytes of the launches that were run on their data lately. */
#ifndef CLRACE_HISTORY_EXACT_H
#define CLRACE_HISTORY_EXACT_H

#include "history/launch_data.h"
#include "history/touch.h"

struct exact_object {
    const struct memory *memory;
    struct execute_spans touched[4]; /* as in struct execute_footprint */
    const struct kernel_place *places[4];
    bool is_inexact;
};

struct exact_launch {
    struct command *command;
    ARRAY(struct exact_object) objects; /* none if it could not be run */
    size_t span_count;
};

/* A zeroed one is empty. */
struct exact_launches {
    ARRAY(struct exact_launch) list; /* the oldest first */
    size_t span_count;
};

bool exact_is_known(const struct exact_launches *launches, const struct command *command);
/* `footprints` matches the objects of `data`, or is NULL for a launch that could not be run. */
void exact_add(struct exact_launches *launches, struct command *command,
               const struct launch_data *data, const struct execute_footprint *footprints);
/* Compares two touches by the exact bytes of each that has a doubt, as far as those are known. If
 * they meet, each such touch becomes the certain part of it that does, unless its bytes are
 * inexact. */
struct meeting exact_meet(const struct exact_launches *launches, struct touch *a, struct touch *b);
void exact_free(struct exact_launches *launches);

#endif
