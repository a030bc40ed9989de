/* The unit in which a trace is read. */
#ifndef CLRACE_TRACE_STEP_H
#define CLRACE_TRACE_STEP_H

#include <clrace/records.h>

/* A call comes twice, whole both times: at its entry and, if it returned, at its return. An instant
 * comes once. The record stays valid until the trace_next after its last step; of a call that never
 * returns, the times stay valid until trace_close. */
struct trace_step {
    const struct trace_record *record;
    bool returns;
};

/* A note, or a set that has one time for its entry and its return. */
static inline bool trace_is_instant(const struct trace_record *record)
{
    return record->kind >= TRACE_FIRST_NOTE ||
           (record->kind == TRACE_SET_ARG && record->return_ns == record->entry_ns);
}

enum { TRACE_LONG_WAIT_NS = 500 * 1000 * 1000 };

/* A call whose entry needs no result but its status, and of a map its pointer. In a trace that is
 * tailed, the entry of one that lasts longer than TRACE_LONG_WAIT_NS may come before it has
 * returned; the record is then completed in place. Any other call holds the steps after it up. */
static inline bool trace_may_enter_early(const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_ENQUEUE:
        return record->enqueue.blocking && record->enqueue.region_count;
    case TRACE_BUILD:
        return record->build.blocking;
    case TRACE_CREATE:
        return record->create.object.type != TRACE_OBJECT_MEMORY &&
               (record->create.object.type != TRACE_OBJECT_KERNEL ||
                !record->create.kernel.original);
    case TRACE_OTHER:
    case TRACE_UNMODELLED:
    case TRACE_RELEASE:
    case TRACE_QUERY_BINARIES:
    case TRACE_FLUSH:
    case TRACE_FINISH:
    case TRACE_WAIT:
    case TRACE_SET_USER_EVENT:
    case TRACE_REGISTER_CALLBACK:
    case TRACE_CALLBACK:
        return true;
    default:
        return false;
    }
}

#endif
