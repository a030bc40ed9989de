#include "trace/calls.h"

#include <string.h>

/* The kinds in the order in which format 1 numbers them. */
static const enum trace_kind kinds_of_format_1[] = {
    TRACE_OTHER,          TRACE_UNMODELLED,
    TRACE_CREATE,         TRACE_RETAIN,
    TRACE_RELEASE,        TRACE_QUERY_HANDLES,
    TRACE_BUILD,          TRACE_SPECIALIZE,
    TRACE_QUERY_BINARIES, TRACE_SET_ARG,
    TRACE_SET_EXEC_INFO,  TRACE_SET_QUEUE_ORDER,
    TRACE_ENQUEUE,        TRACE_CHANGE_COMMAND_BUFFER,
    TRACE_FLUSH,          TRACE_FINISH,
    TRACE_WAIT,           TRACE_POLL,
    TRACE_SET_USER_EVENT, TRACE_REGISTER_CALLBACK,
    TRACE_CALLBACK,       TRACE_SYNC,
    TRACE_THREAD_END,     TRACE_LOAN,
    TRACE_DEVICE,         TRACE_NAME};

/* TRACE_KIND_COUNT or more unless the tag is that of a known entry or note. */
static unsigned kind_of(const struct stream *stream, unsigned tag)
{
    unsigned number = tag - FORMAT_ENTRY;
    if (stream->decoder.source->version > 1)
        return number;
    return number < COUNT_OF(kinds_of_format_1) ? kinds_of_format_1[number] : TRACE_KIND_COUNT;
}

static bool is_return(unsigned tag)
{
    return (tag >= FORMAT_RETURN && tag <= FORMAT_RETURN_RESTATED) || tag == FORMAT_SET_SUCCEEDED;
}

static bool is_short_set(unsigned tag)
{
    return tag == FORMAT_SHORT_SET || tag == FORMAT_SHORT_SET_DONE;
}

static bool is_entry(const struct stream *stream, unsigned tag)
{
    return is_short_set(tag) || kind_of(stream, tag) < TRACE_KIND_COUNT;
}

/* Passes over the records of later versions, and over their returns. */
static unsigned find_entry(struct stream *stream, struct record_bytes *bytes)
{
    for (bool after_unknown = false;;) {
        unsigned tag = stream_next(stream, bytes);
        if (is_entry(stream, tag) || tag == FORMAT_END)
            return tag;
        if (tag == FORMAT_ACTOR && !decode_actor(&stream->decoder, *bytes))
            stream_damaged(stream, "has a bad actor");
        if (is_return(tag) && !after_unknown)
            stream_damaged(stream, "is a return without a call");
        after_unknown = tag != FORMAT_ACTOR && !is_return(tag);
    }
}

void calls_read_return(struct stream *stream, uint64_t horizon_ns, struct trace_record *record)
{
    struct record_bytes bytes;
    unsigned tag;
    do
        tag = stream_next(stream, &bytes);
    while (tag != FORMAT_END && !is_return(tag) && !is_entry(stream, tag));
    uint64_t time_ns = stream->decoder.history.time_ns;
    record->return_ns = TRACE_NEVER;
    if (tag == FORMAT_END || time_ns >= horizon_ns)
        return;
    if (is_entry(stream, tag))
        stream_damaged(stream, "takes the place of a return");
    else if (!decode_return(&stream->decoder, bytes, record, tag))
        stream_damaged(stream, "has a bad field");
    else
        record->return_ns = time_ns;
}

bool calls_next(struct stream *stream, const struct catalogue *catalogue, uint64_t horizon_ns,
                struct trace_record *record)
{
    struct record_bytes bytes;
    unsigned tag = find_entry(stream, &bytes);
    if (tag == FORMAT_END)
        return false;
    struct decoder *decoder = &stream->decoder;
    decoder_reset(decoder);
    if (!is_short_set(tag)) {
        memset(record, 0, sizeof *record);
        record->kind = kind_of(stream, tag);
    }
    record->actor = decoder->history.actor;
    record->thread = stream->chunk->header.thread;
    record->entry_ns = record->return_ns = decoder->history.time_ns;
    uint32_t function;
    bool is_done = tag == FORMAT_SHORT_SET_DONE;
    if (!(is_short_set(tag) ? decode_short_set(decoder, bytes, record, &function, is_done)
                            : decode_entry(decoder, bytes, record, &function)))
        return stream_damaged(stream, "has a bad field");
    record->function = catalogue->functions[function];
    if (!record->function)
        return stream_damaged(stream, "names an unknown function");
    if (!record->actor || !record->entry_ns)
        return stream_damaged(stream, "has no actor or no time");
    if (record->kind < TRACE_FIRST_NOTE && !is_done)
        calls_read_return(stream, horizon_ns, record);
    return true;
}
