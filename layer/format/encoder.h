/* The state of one stream that is being written. */
#ifndef CLRACE_FORMAT_ENCODER_H
#define CLRACE_FORMAT_ENCODER_H

#include <clrace/format.h>
#include <clrace/habits.h>

/* Give it `stream`, `thread` and perhaps `launches`, and leave the rest zero. */
struct encoder {
    uint8_t *cursor, *limit;
    struct format_chunk *chunk;
    uint64_t sum; /* of the chunk up to the cursor */
    struct format_history history;
    uint32_t stream, thread, chunk_count;
    /* Room for LAUNCH_HABITS, with which a repeated launch takes a few bytes; or NULL. */
    struct launch_habit *launches, *open_launch;
    uint64_t filled_launches; /* a bit for each slot */
    uint32_t new_launches;
};

/* A function that gives a size appends a record and gives 0, or else appends nothing and gives the
 * size of the chunk to try again in; ENCODE_TOO_LARGE if the record passes a limit of the format.
 * The chunk's seal is written last, so a process that dies at any point leaves only whole records.
 */
#define ENCODE_TOO_LARGE SIZE_MAX

#endif
