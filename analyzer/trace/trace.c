#include "trace/trace.h"

#include "trace/attachment.h"
#include "trace/calls.h"
#include "trace/header.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* A stream that has begun and not ended, and the call at its head. */
struct stream_head {
    struct trace_record record;
    bool returns; /* the next step is the record's return */
    bool is_instant;
    struct stream stream;
};

struct pending_step {
    uint64_t time_ns;
    struct stream_head *reader;
};

enum activity { IN_CALL = 1, IN_CALLBACK = 2 };

struct trace {
    ARRAY(struct pending_step) heap;
    bool top_was_given;
    bool finished;
    size_t streams_begun;
    uint64_t next_stream_ns, horizon_ns;
    ARRAY(uint8_t) activities; /* by actor */
    struct source source;
    struct chunk_index index;
    struct trace_info info;
    char *path;
    struct format_header header;
    struct catalogue catalogue;
    struct trace_bytes attachment;
    struct capture_file data;
};

static void update_ending(struct trace *trace)
{
    const struct format_header *header = &trace->header;
    trace->info.damage = trace->source.damage;
    trace->info.ending = trace->source.damage             ? TRACE_DAMAGED
                         : header->stop == FORMAT_CAPPED  ? TRACE_CAPPED
                         : header->stop == FORMAT_NO_ROOM ? TRACE_NO_ROOM
                         : header->exited                 ? TRACE_EXITED
                                                          : TRACE_KILLED;
}

static void look_ahead_to_next_stream(struct trace *trace)
{
    bool is_left = trace->streams_begun < trace->index.streams.count;
    trace->next_stream_ns =
        is_left ? trace->index.streams.items[trace->streams_begun]->header.start_ns : TRACE_NEVER;
}

struct trace *trace_open(const char *path, char **error)
{
    struct trace *trace = NEW(struct trace);
    trace->path = alloc_string(path);
    char *refusal = header_open(&trace->source, path, O_RDONLY, &trace->header);
    if (refusal) {
        *error = alloc_format("%s: %s", path, refusal);
        free(refusal);
        trace_close(trace);
        return NULL;
    }
    const struct format_header *header = &trace->header;
    trace->info = (struct trace_info){.path = trace->path,
                                      .host = header->host,
                                      .program = header->command,
                                      .arguments = strchr(header->command, 0) + 1,
                                      .run_id = header->run_id,
                                      .created_unix_ns = header->created_unix_ns,
                                      .pid = header->pid,
                                      .level = header->level,
                                      .rank = header->rank < 0 ? -1 : header->rank,
                                      .has_host_hooks = header->has_host_hooks,
                                      .unwatched_loans = header->unwatched_loans,
                                      .active_threads = header->active_threads};
    memcpy(trace->info.unguarded, header->unguarded, sizeof header->unguarded);
    trace_set_data_folder(trace, NULL);
    chunks_index(&trace->index, &trace->source, header);
    catalogue_read(&trace->catalogue, &trace->source, trace->index.catalogue);
    trace->attachment =
        attachment_read(&trace->source, trace->index.attachments, &trace->catalogue.allotment);
    trace->horizon_ns = trace->index.horizon_ns;
    if (header->stop && header->stop_ns < trace->horizon_ns)
        trace->horizon_ns = header->stop_ns;
    look_ahead_to_next_stream(trace);
    update_ending(trace);
    return trace;
}

static void close_reader(struct trace *trace, struct stream_head *reader)
{
    trace->finished |= reader->stream.state == STREAM_DAMAGED;
    stream_close(&reader->stream);
    source_return(&trace->source, sizeof *reader);
    free(reader);
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    ARRAY_FOREACH (step, &trace->heap)
        close_reader(trace, step->reader);
    ARRAY_FREE(&trace->heap);
    catalogue_free(&trace->catalogue, &trace->source);
    capture_file_close(&trace->data);
    chunks_free(&trace->index);
    if (trace->source.file >= 0)
        close(trace->source.file);
    free(trace->source.damage);
    ARRAY_FREE(&trace->activities);
    free(trace->path);
    free(trace);
}

/* At one time returns go first, and what is nested, being in a later stream, stays inside. */
static bool precedes_at_same_time(const struct stream_head *a, const struct stream_head *b)
{
    if (a->returns != b->returns)
        return a->returns;
    uint32_t stream_a = a->stream.chunk->header.stream;
    uint32_t stream_b = b->stream.chunk->header.stream;
    return a->returns ? stream_a > stream_b : stream_a < stream_b;
}

static inline bool precedes(const struct pending_step *a, const struct pending_step *b)
{
    if (__builtin_expect(a->time_ns == b->time_ns, false))
        return precedes_at_same_time(a->reader, b->reader);
    return a->time_ns < b->time_ns;
}

static inline void replace_top(struct trace *trace, struct pending_step step)
{
    struct pending_step *heap = trace->heap.items;
    size_t count = trace->heap.count, at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count)
            child += precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &step))
            break;
        heap[at] = heap[child];
    }
    heap[at] = step;
}

static void push(struct trace *trace, struct pending_step step)
{
    ARRAY_PUSH(&trace->heap, step);
    struct pending_step *heap = trace->heap.items;
    size_t at = trace->heap.count - 1;
    for (; at && precedes(&step, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = step;
}

static bool read_call(const struct trace *trace, struct stream_head *reader)
{
    bool is_read =
        calls_next(&reader->stream, &trace->catalogue, trace->horizon_ns, &reader->record);
    reader->is_instant = trace_is_instant(&reader->record);
    return is_read;
}

static __attribute__((noinline)) void begin_next_stream(struct trace *trace)
{
    if (!source_claim(&trace->source, sizeof(struct stream_head))) {
        trace->finished = true;
        return;
    }
    struct stream_head *reader = NEW(struct stream_head);
    stream_open(&reader->stream, &trace->source,
                trace->index.streams.items[trace->streams_begun++]);
    look_ahead_to_next_stream(trace);
    if (read_call(trace, reader))
        push(trace, (struct pending_step){reader->record.entry_ns, reader});
    else
        close_reader(trace, reader);
}

static void advance_top(struct trace *trace)
{
    struct stream_head *reader = trace->heap.items[0].reader;
    struct trace_record *record = &reader->record;
    bool was_entry = !reader->returns && !reader->is_instant;
    bool is_stuck = was_entry && record->return_ns == TRACE_NEVER;
    reader->returns = was_entry && !is_stuck;
    if (reader->returns) {
        replace_top(trace, (struct pending_step){record->return_ns, reader});
    } else if (!is_stuck && read_call(trace, reader)) {
        replace_top(trace, (struct pending_step){record->entry_ns, reader});
    } else {
        close_reader(trace, reader);
        if (--trace->heap.count)
            replace_top(trace, trace->heap.items[trace->heap.count]);
    }
}

/* An actor is in one call at a time, and that call may be inside its one callback. */
static bool nests_properly(struct trace *trace, const struct stream_head *reader)
{
    if (reader->record.kind >= TRACE_FIRST_NOTE)
        return true;
    while (trace->activities.count <= reader->record.actor)
        ARRAY_PUSH(&trace->activities, 0);
    uint8_t *activity = &trace->activities.items[reader->record.actor];
    bool is_callback = reader->record.kind == TRACE_CALLBACK;
    bool is_proper = is_callback ? *activity == (reader->returns ? IN_CALLBACK : 0)
                                 : reader->returns || !(*activity & IN_CALL);
    if (!reader->is_instant)
        *activity ^= is_callback ? IN_CALLBACK : IN_CALL;
    return is_proper ||
           source_damaged(&trace->source, "calls of actor %" PRIu32 " overlap at %" PRIu64 " ns",
                          reader->record.actor, reader->record.entry_ns);
}

static const struct stream_head *find_next_step(struct trace *trace)
{
    if (trace->top_was_given)
        advance_top(trace);
    while ((!trace->heap.count || trace->next_stream_ns <= trace->heap.items[0].time_ns) &&
           !trace->finished && trace->streams_begun < trace->index.streams.count)
        begin_next_stream(trace);
    if (trace->finished || !trace->heap.count || trace->heap.items[0].time_ns >= trace->horizon_ns)
        return NULL;
    const struct stream_head *reader = trace->heap.items[0].reader;
    return nests_properly(trace, reader) ? reader : NULL;
}

bool trace_next(struct trace *trace, struct trace_step *step)
{
    const struct stream_head *reader = find_next_step(trace);
    trace->top_was_given = reader != NULL;
    if (!reader) {
        trace->finished = true;
        update_ending(trace);
        return false;
    }
    *step = (struct trace_step){&reader->record, reader->returns};
    return true;
}

const struct trace_info *trace_info(const struct trace *trace)
{
    return &trace->info;
}

const struct capture *trace_capture(struct trace *trace, uint64_t id)
{
    return capture_file_read(&trace->data, id);
}

void trace_set_data_folder(struct trace *trace, const char *folder)
{
    capture_file_find(&trace->data, trace->path, folder, &trace->header);
}

bool trace_is_damaged(const struct trace *trace)
{
    return trace->source.damage || trace->data.is_damaged;
}

struct trace_bytes trace_attachment(const struct trace *trace)
{
    return trace->attachment;
}

double trace_progress(const struct trace *trace)
{
    const struct source *source = &trace->source;
    if (trace->finished || source->bytes_read >= source->size)
        return 1;
    return (double)source->bytes_read / (double)source->size;
}

const struct trace_stack *trace_stack(struct trace *trace, uint32_t id)
{
    static const struct trace_stack empty;
    const struct trace_stack *stack = catalogue_stack(&trace->catalogue, id);
    return stack ? stack : &empty;
}

bool trace_is_static(const struct trace *trace, uint64_t address)
{
    return catalogue_module_at(&trace->catalogue, address) != NULL;
}

char *trace_command_line(const struct trace_info *info, bool with_arguments)
{
    return with_arguments && *info->arguments
               ? alloc_format("%s %s", info->program, info->arguments)
               : alloc_string(info->program);
}
