/* What all commands share. They all reduce to one form: queue, waits, event and regions. */
#ifndef CLRACE_CALLS_ENQUEUE_H
#define CLRACE_CALLS_ENQUEUE_H

#include "calls/call.h"

/* Declares `call`. */
#define ENQUEUE(command, queue, wait_count, waits, event) \
    CALL(TRACE_ENQUEUE);                                  \
    enqueue_describe(&call, command, queue, wait_count, waits, event)

enum access { READS, WRITES };

void enqueue_describe(struct call *call, enum trace_command command, cl_command_queue queue,
                      cl_uint wait_count, const cl_event *waits, cl_event *event);

/* Each adds one of a command's two regions at most. */
void enqueue_add_buffer(struct call *call, enum access access, cl_mem buffer, size_t offset,
                        size_t size);
void enqueue_add_pointer(struct call *call, enum access access, const void *pointer, size_t size);

/* Makes the command's regions the whole of each memory object or allocation in the list. */
struct trace_region *enqueue_set_objects(struct call *call, enum access access, const void *list,
                                         size_t count);

static inline enum access access_of_map(cl_map_flags flags)
{
    return flags == CL_MAP_READ ? READS : WRITES;
}

static inline enum access access_of_migration(cl_mem_migration_flags flags)
{
    return flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? WRITES : READS;
}

#endif
