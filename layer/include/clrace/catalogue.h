/* The modules and stacks that a trace's records refer to, as they are written. */
#ifndef CLRACE_CATALOGUE_H
#define CLRACE_CATALOGUE_H

#include <clrace/records.h>

/* For the stacks that follow, it replaces every earlier module that it overlaps. An empty path says
 * that the range was unloaded. */
struct catalogue_module {
    struct trace_bytes path, build_id;
    uint64_t bias, start, end; /* the load bias, and the addresses it took, .bss included */
};

struct catalogue_script_frame {
    struct trace_bytes function, file;
    uint32_t line;
};

struct catalogue_stack {
    uint32_t id;                  /* not 0; ids need not be dense */
    struct trace_words addresses; /* return addresses, from the caller of OpenCL outwards */
    bool caller_only;
    const struct catalogue_script_frame *script_frames;
    size_t script_count;
};

#endif
