/* Changes a trace's header and adds its chunks, in steps that each leave a valid file, so that the
 * process may be killed at any instruction. One thread at a time may call these. */
#ifndef CLRACE_FORMAT_FRAME_H
#define CLRACE_FORMAT_FRAME_H

#include "format/encode.h"

/* For a header that is not on file yet. */
void frame_seal_header(struct format_header *header);

#define FRAME_SET(header, field, value) \
    frame_set(header, offsetof(struct format_header, field), value, sizeof((header)->field))
/* The field is a number of 4 or 8 bytes. */
void frame_set(struct format_header *header, size_t offset, uint64_t value, size_t size);

/* Announces that the file is about to hold `size` bytes after its last chunk. */
void frame_reserve(struct format_header *header, size_t size);
/* Makes those bytes, mapped at `memory`, the stream's next chunk, whose first record is not earlier
 * than `start_ns`. The chunk before must still be writable. */
void frame_add_chunk(struct format_header *header, struct encoder *encoder, void *memory,
                     size_t size, uint64_t start_ns);

#endif
