/* One chunk of a trace, and how much of it is known to be sound. */
#ifndef CLRACE_TRACE_CHUNK_H
#define CLRACE_TRACE_CHUNK_H

#include "trace/source.h"

#include <clrace/format.h>

struct chunk {
    struct format_chunk header;
    uint64_t offset;
    uint64_t first, end; /* the offsets between which its records lie */
    uint64_t sum;        /* the checksum up to `end` */
    uint64_t end_ns;     /* the time of its last record */
    bool is_empty, is_continued, is_last;
    enum { CHUNK_UNREAD, CHUNK_IN_READING, CHUNK_READ } use;
    struct chunk *next; /* in its stream */
};

/* Extends the chunk to the records that its seal now takes in; false if they do not fit it. */
bool chunk_take_sealed(struct chunk *chunk, struct source *source);

#endif
