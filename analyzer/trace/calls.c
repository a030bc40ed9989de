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
    return (tag >= FORMAT_RETURN && tag <= FORMAT_RETURN_RESTATED) || tag == FORMAT_SET_SUCCEEDED ||
           tag == FORMAT_RETURN_AS_USUAL;
}

static bool is_short_set(unsigned tag)
{
    return tag == FORMAT_SHORT_SET || tag == FORMAT_SHORT_SET_DONE;
}

static bool is_launch(unsigned tag)
{
    return tag == FORMAT_NEW_LAUNCH || tag == FORMAT_HABITUAL_LAUNCH;
}

static bool is_whole_call(unsigned tag, struct record_bytes bytes)
{
    return tag == FORMAT_SHORT_SET_DONE ||
           (tag == FORMAT_HABITUAL_SET && bytes.end - bytes.at <= (ptrdiff_t)sizeof(uint64_t));
}

static bool is_entry(const struct stream *stream, unsigned tag)
{
    return tag == FORMAT_HABITUAL_SET || is_launch(tag) || is_short_set(tag) ||
           kind_of(stream, tag) < TRACE_KIND_COUNT;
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
        if (tag == FORMAT_SET_HABIT && !decode_set_habit(&stream->decoder, *bytes))
            stream_damaged(stream, "has a bad habit");
        if (is_return(tag) && !after_unknown)
            stream_damaged(stream, "is a return without a call");
        after_unknown = tag != FORMAT_ACTOR && tag != FORMAT_SET_HABIT && !is_return(tag);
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

static bool decode_any_entry(struct stream *stream, unsigned tag, struct record_bytes bytes,
                             struct trace_record *record, uint32_t *function)
{
    struct decoder *decoder = &stream->decoder;
    decoder->open_launch = NULL;
    if (tag == FORMAT_HABITUAL_SET)
        return decode_habitual_set(decoder, bytes, record, function);
    if (is_short_set(tag))
        return decode_short_set(decoder, bytes, record, function, tag == FORMAT_SHORT_SET_DONE);
    memset(record, 0, sizeof *record);
    if (is_launch(tag))
        return decode_launch(decoder, bytes, record, function, tag == FORMAT_NEW_LAUNCH);
    record->kind = kind_of(stream, tag);
    return decode_entry(decoder, bytes, record, function);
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
    uint32_t function;
    if (!decode_any_entry(stream, tag, bytes, record, &function))
        return stream_damaged(stream, "has a bad field");
    record->actor = decoder->history.actor;
    record->thread = stream->chunk->header.thread;
    record->entry_ns = record->return_ns = decoder->history.time_ns;
    record->function = catalogue->functions[function];
    if (!record->function)
        return stream_damaged(stream, "names an unknown function");
    if (!record->actor || !record->entry_ns)
        return stream_damaged(stream, "has no actor or no time");
    if (tag == FORMAT_HABITUAL_SET) {
        if (stream->untimed_until_ns < record->entry_ns)
            stream_look_for_stamp(stream);
        record->latest_ns = stream->next_stamp_ns;
    }
    if (record->kind < TRACE_FIRST_NOTE && !is_whole_call(tag, bytes))
        calls_read_return(stream, horizon_ns, record);
    return true;
}
