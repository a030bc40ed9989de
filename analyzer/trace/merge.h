/* Merges the streams of a trace into steps, in order of time. */
#ifndef CLRACE_TRACE_MERGE_H
#define CLRACE_TRACE_MERGE_H

#include "trace/catalogue.h"
#include "trace/chunks.h"
#include "trace/step.h"

struct pending_step {
    uint64_t time_ns;
    struct stream_head *head;
};

/* Give it the three pointers, leave the rest zero, and call merge_resume. */
struct stream_merge {
    ARRAY(struct pending_step) heap;
    bool top_was_given, has_ended;
    bool is_final; /* no step is held back any more */
    size_t streams_begun;
    uint64_t next_stream_ns, given_ns;
    uint64_t horizon_ns, safe_ns;
    ARRAY(uint8_t) activities;          /* by actor */
    ARRAY(struct stream_head *) parked; /* until their streams have grown */
    ARRAY(struct stream_head *) stuck;  /* in calls that never return */
    uint64_t late_steps;                /* found after a later one had been given */
    struct source *source;
    struct chunk_index *index;
    const struct catalogue *catalogue;
};

/* Takes in what the streams have gained. No step from `horizon_ns` on will be given, and for now
 * none from `safe_ns` on. */
void merge_resume(struct stream_merge *merge, uint64_t horizon_ns, uint64_t safe_ns);
/* False if there is no step, for now or, if has_ended or is_final, for good. */
bool merge_next(struct stream_merge *merge, struct trace_step *step);
/* Then, the call that is next but has yet to return; or NULL. */
const struct trace_record *merge_awaited_call(const struct stream_merge *merge);
/* Gives the entry of that call all the same. */
void merge_cease_to_await(struct stream_merge *merge);
void merge_free(struct stream_merge *merge);

#endif
