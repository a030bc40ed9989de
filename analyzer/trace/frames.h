/* The stacks that a trace's records refer to, as they are read. */
#ifndef CLRACE_TRACE_FRAMES_H
#define CLRACE_TRACE_FRAMES_H

#include <clrace/records.h>

struct trace_module {
    const char *path;
    struct trace_bytes build_id;
    uint64_t bias, start, end; /* the load bias, and the addresses it took, .bss included */
};

struct trace_frame {
    const struct trace_module *module; /* NULL for generated code */
    uint64_t offset;                   /* the return address less the module's bias */
};

struct trace_stack {
    const struct trace_frame *frames; /* from the caller of OpenCL outwards */
    size_t count;
    bool caller_only; /* the outer frames were left out to save time */
    /* The innermost frames of an interpreter, if one was running. */
    const struct trace_script_frame {
        const char *function, *file;
        uint32_t line;
    } * script_frames;
    size_t script_count;
};

#endif
