/* OpenCL calls written straight to a trace, as if a program had made them one after another. */
#ifndef CLRACE_BENCH_SCRIPT_H
#define CLRACE_BENCH_SCRIPT_H

#include <clrace/records.h>

struct script {
    struct trace_writer *writer;
    uint32_t actor; /* who makes the next call */
    uint64_t now_ns, calls;
    uint64_t last_handle, context, program;
};

/* Starts with a context and a built program. */
void script_open(struct script *script, const char *path, const char *source);
void script_close(struct script *script);

uint64_t script_handle(struct script *script);
uint64_t script_queue(struct script *script, bool out_of_order);
uint64_t script_buffer(struct script *script, uint64_t size);
uint64_t script_kernel(struct script *script, const char *name);

void script_set_arg(struct script *script, uint64_t kernel, uint32_t index, const void *value,
                    size_t size);
void script_launch(struct script *script, uint64_t queue, uint64_t kernel, uint64_t items);
/* `wait` and `event` may be 0. */
void script_fill(struct script *script, uint64_t queue, uint64_t buffer, uint64_t offset,
                 uint64_t size, uint64_t wait, uint64_t event);
void script_copy(struct script *script, uint64_t queue, uint64_t from, uint64_t to, uint64_t size);
void script_flush(struct script *script, uint64_t queue);
void script_finish(struct script *script, uint64_t queue);
void script_release_event(struct script *script, uint64_t event);
/* Through host synchronisation, the current actor learns what others have done. */
void script_learn(struct script *script, const struct trace_knowledge *items, size_t count);

#endif
