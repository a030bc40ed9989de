/* Walks the records of one stream through a small window on the file. */
#ifndef CLRACE_TRACE_STREAM_H
#define CLRACE_TRACE_STREAM_H

#include "trace/chunk.h"
#include "trace/decode.h"

enum stream_state { STREAM_READING, STREAM_WAITING, STREAM_ENDED, STREAM_DAMAGED };

struct stream {
    struct record_bytes unread; /* the rest of the window */
    enum stream_state state;
    struct chunk *chunk;
    uint64_t window_end; /* as an offset in the file */
    uint8_t *window;
    size_t window_size;
    /* The sets that read no clock go on until the first of these, and the second ends their run. */
    uint64_t untimed_until_ns, next_stamp_ns;
    struct decoder decoder;
};

void stream_open(struct stream *stream, struct source *source, struct chunk *first);
void stream_close(struct stream *stream);

/* The file has grown, or has ceased to. */
static inline void stream_resume(struct stream *stream)
{
    if (stream->state == STREAM_WAITING)
        stream->state = STREAM_READING;
}

/* Reports a fault in the record just read. Gives false. */
bool stream_damaged(struct stream *stream, const char *fault);

/* The part of stream_next that can move the window and go on to the next chunk. */
unsigned stream_find_record(struct stream *stream, struct record_bytes *bytes);

/* Sets those two times, without moving on. */
void stream_look_for_stamp(struct stream *stream);

/* The record must be in view. Its tag is given without the size. */
static inline unsigned stream_take_brief(struct stream *stream, struct record_bytes *bytes)
{
    const uint8_t *at = stream->unread.at;
    *bytes = (struct record_bytes){at + 1, at + 1 + (*at & FORMAT_LONGEST_BRIEF)};
    stream->unread.at = bytes->end;
    stream->decoder.history.time_ns += *at >= FORMAT_HABITUAL_SET;
    return *at & ~(unsigned)FORMAT_LONGEST_BRIEF;
}

/* Gives the next record's tag and fields, and moves the decoder's time to it. The bytes last until
 * the next call. FORMAT_END says that `state` has changed. */
static inline unsigned stream_next(struct stream *stream, struct record_bytes *bytes)
{
    const uint8_t *at = stream->unread.at;
    unsigned tag;
    bool is_in_view = stream->unread.end - at > 2 + 0x7f;
    if (is_in_view && at[0] >= FORMAT_FIRST_BRIEF)
        return stream_take_brief(stream, bytes);
    if (is_in_view && at[0] > FORMAT_CONTINUED && at[1] < 0x80) {
        tag = at[0];
        *bytes = (struct record_bytes){at + 2, at + 2 + at[1]};
        stream->unread.at = bytes->end;
    } else if ((tag = stream_find_record(stream, bytes)) == FORMAT_END ||
               tag >= FORMAT_FIRST_BRIEF) {
        return tag;
    }
    uint64_t *time_ns = &stream->decoder.history.time_ns, elapsed_ns;
    if (!decode_varint(bytes, &elapsed_ns) || elapsed_ns > INT64_MAX - *time_ns) {
        stream_damaged(stream, "has no valid time");
        return FORMAT_END;
    }
    *time_ns += elapsed_ns;
    return tag;
}

#endif
