/* The mappings of each object: which unmap ends which map, and for how long they are kept. */
#ifndef CLRACE_RULES_MAPPINGS_H
#define CLRACE_RULES_MAPPINGS_H

#include "history/history.h"
#include "rules/findings.h"

#include <glib.h>

/* What open mappings are found by. Closed ones are found by their pointer, too. */
enum mapping_key { MAPPING_BYTES, MAPPING_OBJECT, MAPPING_POINTER, MAPPING_KEYS };

struct mapping {
    struct touch touch; /* of the map */
    uint64_t pointer;
    struct region view; /* the host's bytes at that pointer; empty for SVM */
    uint64_t return_ns;
    bool has_started;
    struct command *unmap; /* once it is enqueued, which closes the mapping */
    /* These belong to mappings.c. */
    struct span spans[MAPPING_KEYS];
    struct mapping *prev, *next;         /* the closed ones of its root, in that order */
    struct mapping *any_prev, *any_next; /* of the analysis */
};

/* A zeroed set is empty. */
struct mappings {
    struct mapping *oldest;
    size_t count;
    GHashTable *unstarted; /* by the command of a map or unmap */
};

/* Returns whether to go on. */
typedef bool mapping_visitor(void *context, struct mapping *mapping);

/* Takes a map or an unmap as it is enqueued. */
void mappings_add(struct mappings *mappings, struct findings *findings,
                  const struct trace_record *record, const struct event *event);
/* Takes the return of a map. Gives whether its pointer was unknown until now. */
bool mappings_note_return(struct mappings *mappings, const struct trace_record *record);
/* The mapping of a map or unmap that is starting, or NULL. */
struct mapping *mappings_take_starting(struct mappings *mappings, const struct command *command);
/* Keeps only the latest of the root's mappings that are over. */
void mappings_forget_completed(struct mappings *mappings, const struct memory *memory);
/* Call when the map of `latest` starts, as `event`. */
void mappings_forget_superseded(struct mappings *mappings, const struct mapping *latest,
                                const struct event *event);
/* How many maps of the memory's root have no unmap yet. */
size_t mappings_count_open(const struct memory *memory);
/* These visit mappings of the memory's root, and give false if a visit stopped them. The first
 * takes the open ones whose key meets a range, and maybe only those for writing. */
bool mappings_visit_open(const struct memory *memory, enum mapping_key key, uint64_t first,
                         uint64_t end, bool only_writing, mapping_visitor *visit, void *context);
/* The closed ones whose unmap the viewpoint does not follow. */
bool mappings_visit_closing(const struct memory *memory, struct viewpoint viewpoint,
                            mapping_visitor *visit, void *context);
/* Open or closed, those that gave a pointer. */
bool mappings_visit_pointer(const struct memory *memory, uint64_t pointer, mapping_visitor *visit,
                            void *context);
/* Like history_search over a whole root, for the maps and writing unmaps that it does not hold. */
void mappings_search(const struct history_search *search);
void mappings_free(struct mappings *mappings);

#endif
