/* The functions, modules and stacks of a trace, which are read before its records. */
#ifndef CLRACE_TRACE_CATALOGUE_H
#define CLRACE_TRACE_CATALOGUE_H

#include "base/array.h"
#include "trace/frames.h"
#include "trace/stream.h"

struct loaded_module {
    const struct trace_module *module;
    uint32_t loaded_after, unloaded_after; /* the highest stack ids by then */
};

struct catalogue {
    const char *functions[FORMAT_MAX_FUNCTION + 1]; /* NULL where undefined */
    ARRAY(struct loaded_module) loaded;             /* by address, with no overlaps */
    ARRAY(struct loaded_module) unloaded;
    struct catalogued_stack *stacks;
    uint32_t highest_stack;
    struct allotment allotment;
    struct stream stream;
    bool is_out_of_memory;
};

/* Keeps what comes before a fault. `catalogue` starts zeroed, and a second call reads what is new.
 */
void catalogue_read(struct catalogue *catalogue, struct source *source, struct chunk *first);
void catalogue_free(struct catalogue *catalogue, struct source *source);

/* NULL if there is none. */
const struct trace_stack *catalogue_stack(const struct catalogue *catalogue, uint32_t id);
/* See trace_is_static. */
bool catalogue_had_module_at(const struct catalogue *catalogue, uint64_t address, uint32_t since,
                             uint32_t until);

#endif
