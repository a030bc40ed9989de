#include "writer.h"

#include "base/array.h"
#include "format/encode_habits.h"
#include "format/frame.h"

#include <err.h>
#include <fcntl.h>
#include <unistd.h>
#include <uthash.h>

enum { LARGEST_USUAL_CHUNK = 256 << 10 };

struct writer_stream {
    struct encoder encoder;
    void *chunk;
    uint64_t offset, size;
    uint64_t busy_until_ns;
};

struct writer_actor {
    uint32_t id;
    ARRAY(struct writer_stream) streams;
    UT_hash_handle hh;
};

struct writer_function {
    char *name;
    uint32_t number;
    UT_hash_handle hh;
};

struct trace_writer {
    int file;
    struct format_header header;
    uint32_t last_stream;
    struct writer_stream catalogue;
    struct writer_actor *actors;
    struct writer_function *functions;
};

static void put_block(struct trace_writer *writer, const void *data, size_t size, uint64_t offset)
{
    if (size && pwrite(writer->file, data, size, (off_t)offset) != (ssize_t)size) {
        warn("cannot write the trace");
        abort();
    }
}

static void save_chunk(struct trace_writer *writer, const struct writer_stream *stream)
{
    put_block(writer, stream->chunk, stream->size, stream->offset);
    free(stream->chunk);
}

/* Takes an encoding function's result, and says whether to call it again. */
static bool made_room(struct trace_writer *writer, struct writer_stream *stream, size_t wanted,
                      uint64_t time_ns)
{
    if (!wanted)
        return false;
    if (wanted == ENCODE_TOO_LARGE) {
        warnx("a record passes the limits of the trace format");
        abort();
    }
    struct writer_stream full = *stream;
    size_t usual = full.size < LARGEST_USUAL_CHUNK ? 2 * full.size : LARGEST_USUAL_CHUNK;
    size_t size = wanted > usual ? wanted : usual;
    stream->size = (size + FORMAT_ALIGNMENT - 1) / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
    stream->offset = writer->header.size;
    stream->chunk = alloc_zeroed(1, stream->size);
    frame_reserve(&writer->header, stream->size);
    frame_add_chunk(&writer->header, &stream->encoder, stream->chunk, stream->size, time_ns);
    save_chunk(writer, &full);
    return true;
}

struct trace_writer *writer_open(const char *path)
{
    struct trace_writer *writer = NEW(struct trace_writer);
    writer->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (writer->file < 0) {
        warn("%s", path);
        abort();
    }
    writer->header = (struct format_header){.version = FORMAT_VERSION,
                                            .first_chunk = sizeof writer->header,
                                            .size = sizeof writer->header,
                                            .stop_ns = TRACE_NEVER,
                                            .exited = true,
                                            .pid = 100,
                                            .rank = -1,
                                            .has_host_hooks = true,
                                            .active_threads = 1,

                                            .host = "host",
                                            .command = "program"};
    memcpy(writer->header.magic, FORMAT_MAGIC, sizeof writer->header.magic);
    made_room(writer, &writer->catalogue, FORMAT_ALIGNMENT, 0);
    return writer;
}

void writer_close(struct trace_writer *writer)
{
    save_chunk(writer, &writer->catalogue);
    struct writer_actor *actor = writer->actors;
    HASH_CLEAR(hh, writer->actors);
    for (struct writer_actor *next; actor; actor = next) {
        next = actor->hh.next;
        ARRAY_FOREACH (stream, &actor->streams) {
            save_chunk(writer, stream);
            free(stream->encoder.launches);
        }
        ARRAY_FREE(&actor->streams);
        free(actor);
    }
    struct writer_function *function = writer->functions;
    HASH_CLEAR(hh, writer->functions);
    for (struct writer_function *next; function; function = next) {
        next = function->hh.next;
        free(function->name);
        free(function);
    }
    frame_seal_header(&writer->header);
    put_block(writer, &writer->header, sizeof writer->header, 0);
    close(writer->file);
    free(writer);
}

struct format_header *writer_header(struct trace_writer *writer)
{
    return &writer->header;
}

static uint32_t number_of_function(struct trace_writer *writer, const char *name)
{
    if (!name || !*name)
        return 0;
    struct writer_function *function;
    HASH_FIND_STR(writer->functions, name, function);
    if (function)
        return function->number;
    function = NEW(struct writer_function);
    function->name = alloc_string(name);
    function->number = HASH_COUNT(writer->functions) + 1;
    HASH_ADD_KEYPTR(hh, writer->functions, function->name, strlen(name), function);
    struct writer_stream *stream = &writer->catalogue;
    while (made_room(writer, stream, encode_function(&stream->encoder, function->number, name), 0))
        continue;
    return function->number;
}

/* In a stream each return follows its entry, so whatever happens in between needs another. */
static struct writer_stream *idle_stream(struct trace_writer *writer,
                                         const struct trace_record *record)
{
    struct writer_actor *actor;
    HASH_FIND(hh, writer->actors, &record->actor, sizeof record->actor, actor);
    if (!actor) {
        actor = NEW(struct writer_actor);
        actor->id = record->actor;
        HASH_ADD(hh, writer->actors, id, sizeof actor->id, actor);
    }
    ARRAY_FOREACH (stream, &actor->streams)
        if (stream->busy_until_ns <= record->entry_ns && stream->encoder.thread == record->thread)
            return stream;
    struct encoder encoder = {.stream = ++writer->last_stream, .thread = record->thread};
    encoder.launches = alloc_resize(NULL, LAUNCH_HABITS, sizeof *encoder.launches);
    ARRAY_PUSH(&actor->streams, (struct writer_stream){.encoder = encoder});
    return &actor->streams.items[actor->streams.count - 1];
}

static void add_habitual_set(struct trace_writer *writer, struct writer_stream *stream,
                             const struct trace_record *record, uint32_t function)
{
    const struct trace_set_arg *set = &record->set_arg;
    struct encoder *encoder = &stream->encoder;
    struct set_habit habit = {
        function, record->stack, set->kernel, set->index, set->form, set->size, 0};
    if (encoder->history.time_ns + 1 != record->entry_ns) {
        warnx("a set without a time must follow its actor's last record by a nanosecond");
        abort();
    }
    /* The room that this asks for is enough for the set too. */
    while (made_room(writer, stream,
                     encode_set_habit(encoder, record->actor, (uint8_t)set->index, &habit),
                     encoder->history.time_ns))
        continue;
    uint64_t value = 0;
    memcpy(&value, set->value.data, set->value.size);
    stream->busy_until_ns = record->return_ns;
    if (value <= UINT32_MAX && record->return_ns != TRACE_NEVER) {
        encode_habitual_set(encoder, (uint8_t)set->index, (uint32_t)value);
        return;
    }
    encode_habitual_entry(encoder, (uint8_t)set->index, value);
    if (record->return_ns != TRACE_NEVER)
        encode_set_done(encoder);
}

void writer_add(struct trace_writer *writer, const struct trace_record *record)
{
    uint32_t function = number_of_function(writer, record->function);
    struct writer_stream *stream = idle_stream(writer, record);
    struct encoder *encoder = &stream->encoder;
    if (record->latest_ns) {
        add_habitual_set(writer, stream, record, function);
        return;
    }
    /* Like the layer, it holds a set's value back unless that could be a handle. */
    struct trace_record entry = *record, end = *record;
    bool value_comes_late =
        record->kind == TRACE_SET_ARG && record->set_arg.size != sizeof(uint64_t);
    if (value_comes_late)
        entry.set_arg.value.size = 0;
    bool has_outcome =
        encode_is_plain_launch(record) && !record->status && record->return_ns != TRACE_NEVER;
    if (has_outcome)
        entry.enqueue.geometry = (struct trace_geometry){0};
    bool is_short = record->kind == TRACE_SET_ARG && !record->use_count && !record->overlapped &&
                    encode_fits_short_set(&entry.set_arg);
    struct encode_set set = {record->entry_ns, record->actor, function, record->stack,
                             entry.set_arg};
    while (made_room(writer, stream,
                     is_short ? encode_short_set(encoder, &set)
                              : encode_entry(encoder, &entry, function),
                     record->entry_ns))
        continue;
    bool is_note = record->kind >= TRACE_FIRST_NOTE;
    if (is_note || end.return_ns < record->entry_ns)
        end.return_ns = record->entry_ns;
    stream->busy_until_ns = end.return_ns;
    if (is_note || end.return_ns == TRACE_NEVER)
        return;
    if (is_short && !end.status && end.return_ns == record->entry_ns &&
        end.set_arg.value.size == end.set_arg.size) {
        encode_short_set_done(encoder, &end.set_arg);
        return;
    }
    enum format_tag tag = value_comes_late || has_outcome ? FORMAT_RETURN_RESULTS : FORMAT_RETURN;
    while (made_room(writer, stream, encode_return(encoder, &end, tag), end.return_ns))
        continue;
}

void writer_add_module(struct trace_writer *writer, const struct catalogue_module *module)
{
    struct writer_stream *stream = &writer->catalogue;
    while (made_room(writer, stream, encode_module(&stream->encoder, module), 0))
        continue;
}

void writer_add_stack(struct trace_writer *writer, const struct catalogue_stack *stack)
{
    struct writer_stream *stream = &writer->catalogue;
    while (made_room(writer, stream, encode_stack(&stream->encoder, stack), 0))
        continue;
}
