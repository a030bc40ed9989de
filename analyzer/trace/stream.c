#include "trace/stream.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

enum { USUAL_WINDOW = 32 << 10, LONGEST_FRAME = 1 + FORMAT_LONGEST_BRIEF };

static size_t unread_size(const struct stream *stream)
{
    return (size_t)(stream->unread.end - stream->unread.at);
}

bool stream_damaged(struct stream *stream, const char *fault)
{
    source_damaged(stream->decoder.source, "a record near byte %" PRIu64 " %s",
                   stream->window_end - unread_size(stream), fault);
    stream->state = STREAM_DAMAGED;
    stream->unread.at = stream->unread.end;
    return false;
}

static void enter_chunk(struct stream *stream, uint32_t sequence)
{
    struct chunk *chunk = stream->chunk;
    uint64_t start_ns = chunk->header.start_ns;
    chunk->use = CHUNK_IN_READING;
    stream->unread.at = stream->unread.end;
    stream->window_end = chunk->first;
    if (chunk->header.sequence != sequence)
        stream_damaged(stream, "follows a missing chunk");
    else if (start_ns < stream->decoder.history.time_ns || start_ns > INT64_MAX)
        stream_damaged(stream, "has no valid time");
    else
        stream->decoder.history = (struct format_history){.time_ns = start_ns};
}

void stream_open(struct stream *stream, struct source *source, struct chunk *first)
{
    *stream = (struct stream){.chunk = first, .decoder.source = source};
    enter_chunk(stream, 0);
}

static void drop_window(struct stream *stream)
{
    source_return(stream->decoder.source, stream->window_size);
    free(stream->window);
    stream->window = NULL;
    stream->window_size = 0;
    stream->unread = (struct record_bytes){0};
}

void stream_close(struct stream *stream)
{
    stream->chunk->use = CHUNK_READ;
    drop_window(stream);
    decoder_close(&stream->decoder);
}

/* Brings `wanted` bytes into view, or as many as the chunk has. */
static void fill_window(struct stream *stream, size_t wanted)
{
    struct source *source = stream->decoder.source;
    uint64_t end = stream->chunk->end;
    if (unread_size(stream) >= wanted || stream->window_end >= end)
        return;
    uint64_t start = stream->window_end - unread_size(stream);
    size_t size = wanted > USUAL_WINDOW ? wanted : USUAL_WINDOW;
    if (size > end - start)
        size = end - start;
    if (size > stream->window_size || stream->window_size > USUAL_WINDOW) {
        drop_window(stream);
        if (!source_claim(source, size))
            return;
        stream->window = alloc_resize(NULL, size, 1);
        stream->window_size = size;
    }
    size = source_read(source, stream->window, size, start);
    stream->unread = (struct record_bytes){stream->window, stream->window + size};
    source->bytes_read += start + size - stream->window_end;
    stream->window_end = start + size;
}

static void leave_chunk(struct stream *stream, bool continued)
{
    struct chunk *chunk = stream->chunk;
    bool is_over = continued ? chunk->next != NULL : chunk->is_last;
    if (!is_over && stream->decoder.source->is_growing) {
        stream->state = STREAM_WAITING;
        return;
    }
    stream->decoder.source->bytes_read += chunk->offset + chunk->header.size - stream->window_end;
    if (continued && chunk->next) {
        chunk->use = CHUNK_READ;
        stream->chunk = chunk->next;
        enter_chunk(stream, chunk->header.sequence + 1);
    } else if (continued) {
        stream_damaged(stream, "is continued in a missing chunk");
    } else if (chunk->next && !chunk->next->is_empty) {
        stream_damaged(stream, "is missing");
    } else {
        stream->state = STREAM_ENDED;
        stream->unread.at = stream->unread.end;
    }
}

static bool frame_record(struct stream *stream, struct record_bytes *bytes)
{
    struct record_bytes rest = {stream->unread.at + 1, stream->unread.end};
    uint64_t size;
    if (!decode_varint(&rest, &size) || size > FORMAT_MAX_RECORD)
        return stream_damaged(stream, "has no valid size");
    size_t frame_size = (size_t)(rest.at - stream->unread.at);
    fill_window(stream, frame_size + size);
    if (unread_size(stream) < frame_size + size)
        return stream_damaged(stream, "is cut off");
    bytes->at = stream->unread.at + frame_size;
    bytes->end = stream->unread.at = bytes->at + size;
    return true;
}

unsigned stream_find_record(struct stream *stream, struct record_bytes *bytes)
{
    while (stream->state == STREAM_READING) {
        fill_window(stream, LONGEST_FRAME);
        /* Format 1 has no seal, and marks the end with a tag. */
        bool is_at_seal =
            stream->window_end == stream->chunk->end && stream->decoder.source->version > 1;
        unsigned tag = unread_size(stream) ? *stream->unread.at : FORMAT_END;
        size_t brief_size = tag >= FORMAT_FIRST_BRIEF ? tag & FORMAT_LONGEST_BRIEF : 0;
        if (unread_size(stream) <= brief_size && (tag != FORMAT_END || !is_at_seal))
            stream_damaged(stream, "is cut off");
        else if (tag <= FORMAT_CONTINUED)
            leave_chunk(stream, tag == FORMAT_CONTINUED);
        else if (tag >= FORMAT_FIRST_BRIEF)
            return stream_take_brief(stream, bytes);
        else if (frame_record(stream, bytes))
            return tag;
    }
    return FORMAT_END;
}

/* Moves `time_ns` over the records that have no time of their own, and says whether one that has
 * comes next. If not, the bytes have run out, or the chunk has. */
static bool skip_to_stamp(struct record_bytes *bytes, uint64_t *time_ns, uint64_t *stamp_ns)
{
    while (bytes->at<bytes->end && * bytes->at> FORMAT_CONTINUED) {
        struct record_bytes rest = *bytes;
        uint64_t elapsed_ns = decode_elapsed(rest);
        if (*rest.at < FORMAT_FIRST_BRIEF && elapsed_ns) {
            *stamp_ns = *time_ns + elapsed_ns;
            return true;
        }
        if (!decode_skip_record(&rest))
            break;
        *time_ns += elapsed_ns;
        *bytes = rest;
    }
    return false;
}

void stream_look_for_stamp(struct stream *stream)
{
    const struct chunk *chunk = stream->chunk;
    struct record_bytes bytes = stream->unread;
    uint8_t piece[4096];
    stream->untimed_until_ns = stream->decoder.history.time_ns;
    stream->next_stamp_ns = chunk->next ? chunk->next->header.start_ns : TRACE_NEVER;
    for (uint64_t end = stream->window_end, start = 0;
         !skip_to_stamp(&bytes, &stream->untimed_until_ns, &stream->next_stamp_ns);) {
        uint64_t reached = end - (uint64_t)(bytes.end - bytes.at);
        if (end >= chunk->end || reached == start)
            return;
        start = reached;
        size_t size = chunk->end - start < sizeof piece ? chunk->end - start : sizeof piece;
        size = source_read(stream->decoder.source, piece, size, start);
        bytes = (struct record_bytes){piece, piece + size};
        end = start + size;
    }
}
