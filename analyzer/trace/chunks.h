/* Finds a trace's chunks and sorts them into streams. */
#ifndef CLRACE_TRACE_CHUNKS_H
#define CLRACE_TRACE_CHUNKS_H

#include "base/array.h"
#include "trace/source.h"

#include <clrace/format.h>

struct chunk {
    struct format_chunk header;
    uint64_t offset;
    bool is_empty;
};

/* The chunks of one stream, in order. */
struct chunk_run {
    const struct chunk *items;
    size_t count;
};

struct chunk_index {
    ARRAY(struct chunk) chunks;
    struct chunk_run catalogue;
    ARRAY(struct chunk_run) streams; /* by their first times */
    /* Where chunks were lost, whole streams may be missing from this time on. */
    uint64_t horizon_ns;
};

void chunks_index(struct chunk_index *index, struct source *source,
                  const struct format_header *header);
void chunks_free(struct chunk_index *index);

#endif
