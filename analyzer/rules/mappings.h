/* The mappings of each object: which unmap ends which map, and for how long they are kept. */
#ifndef CLRACE_RULES_MAPPINGS_H
#define CLRACE_RULES_MAPPINGS_H

#include "history/history.h"
#include "rules/findings.h"

struct mapping {
    struct touch touch; /* of the map */
    uint64_t pointer, size;
    uint64_t return_ns;
    bool has_started;
    struct command *unmap;               /* once it is enqueued */
    struct mapping *prev, *next;         /* of its root, oldest first */
    struct mapping *any_prev, *any_next; /* of the analysis */
};

/* A zeroed list is empty. */
struct mappings {
    struct mapping *oldest;
    size_t count;
};

/* Takes a map or an unmap as it is enqueued. */
void mappings_add(struct mappings *mappings, struct findings *findings,
                  const struct trace_record *record, const struct event *event);
/* Call when the map of `latest` starts, as `event`. */
void mappings_forget_superseded(struct mappings *mappings, const struct mapping *latest,
                                const struct event *event);
/* Whether some map of the memory's root has no unmap yet. */
bool mappings_are_open(const struct memory *memory);
/* Like history_search over a whole root, for the maps and writing unmaps that it does not hold. */
void mappings_search(const struct history_search *search);
void mappings_free(struct mappings *mappings);

#endif
