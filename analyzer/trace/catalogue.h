/* The functions, modules and stacks of a trace, which are read before its records. */
#ifndef CLRACE_TRACE_CATALOGUE_H
#define CLRACE_TRACE_CATALOGUE_H

#include "base/array.h"
#include "trace/frames.h"
#include "trace/stream.h"

struct loaded_module {
    const struct trace_module *module;
};

struct catalogue {
    const char *functions[FORMAT_MAX_FUNCTION + 1]; /* NULL where undefined */
    ARRAY(struct loaded_module) loaded;             /* by address, with no overlaps */
    struct catalogued_stack *stacks;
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
const struct trace_module *catalogue_module_at(const struct catalogue *catalogue, uint64_t address);

#endif
