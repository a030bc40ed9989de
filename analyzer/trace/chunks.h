/* Finds a trace's chunks, checks them, and sorts them into streams. */
#ifndef CLRACE_TRACE_CHUNKS_H
#define CLRACE_TRACE_CHUNKS_H

#include "base/array.h"
#include "trace/chunk.h"

/* It starts zeroed but for a horizon of TRACE_NEVER. */
struct chunk_index {
    struct chunk_run *runs;
    /* First chunks. */
    struct chunk *catalogue, *attachments;
    ARRAY(struct chunk *) streams;
    size_t count;
    uint64_t end, latest_ns; /* of the last chunk, and of the latest record */
    uint64_t latest_start_ns;
    /* Where chunks were lost, records may be missing from this time on. */
    uint64_t horizon_ns;
};

void chunks_index(struct chunk_index *index, struct source *source,
                  const struct format_header *header);
/* Drops the first `begun` of the streams, and puts the rest in order of their first times. */
void chunks_sort_streams(struct chunk_index *index, size_t begun);

/* In place of chunks_index, for a trace that grows: the first adds chunks without their records,
 * and the other two take in what has been sealed since. */
void chunks_find_new(struct chunk_index *index, struct source *source,
                     const struct format_header *header);
void chunks_extend_threads(struct chunk_index *index, struct source *source);
void chunks_extend_catalogue(struct chunk_index *index, struct source *source);
/* Forgets the chunks that have been read and will not change, and tells `forget` where they lie.
 * Gives the size of those that no stream has reached. */
uint64_t chunks_sweep(struct chunk_index *index,
                      void (*forget)(void *context, uint64_t offset, uint64_t size), void *context);

void chunks_free(struct chunk_index *index);

#endif
