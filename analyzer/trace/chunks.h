/* Finds a trace's chunks, checks them, and sorts them into streams. */
#ifndef CLRACE_TRACE_CHUNKS_H
#define CLRACE_TRACE_CHUNKS_H

#include "base/array.h"
#include "trace/source.h"

#include <clrace/format.h>

struct chunk {
    struct format_chunk header;
    uint64_t offset;
    uint64_t first, end; /* the offsets between which its records lie */
    uint64_t sum;        /* the checksum up to `end` */
    bool is_empty, is_continued;
    struct chunk *next; /* in its stream */
};

struct chunk_index {
    struct chunk_run *runs;
    /* First chunks. The threads' streams are in order of their first times. */
    const struct chunk *catalogue, *attachments;
    ARRAY(const struct chunk *) streams;
    size_t count;
    uint64_t latest_start_ns;
    /* Where chunks were lost, records may be missing from this time on. */
    uint64_t horizon_ns;
};

void chunks_index(struct chunk_index *index, struct source *source,
                  const struct format_header *header);
void chunks_free(struct chunk_index *index);

#endif
