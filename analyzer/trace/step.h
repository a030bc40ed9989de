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

/* A call that may last as long as the program likes, and whose entry needs no result but the
 * status. In a trace that is tailed, the entry of one that lasts longer than TRACE_LONG_WAIT_NS
 * may come before it has returned; the record is then completed in place. */
static inline bool trace_is_wait(const struct trace_record *record)
{
    return record->kind == TRACE_FINISH || record->kind == TRACE_WAIT ||
           record->kind == TRACE_CALLBACK ||
           (record->kind == TRACE_ENQUEUE && record->enqueue.blocking &&
            record->enqueue.command == TRACE_TRANSFER && record->enqueue.region_count);
}

#endif
