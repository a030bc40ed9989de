#include "trace/trace.h"

#include "trace/attachment.h"
#include "trace/header.h"
#include "trace/merge.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

struct trace {
    struct stream_merge merge;
    struct tail tail;
    uint64_t quiet_ns;
    void (*idle)(void *context);
    void *idle_context;
    struct source source;
    struct chunk_index index;
    struct trace_info info;
    char *path;
    struct format_header header;
    struct catalogue catalogue;
    struct trace_bytes attachment;
    struct capture_file data;
};

static void update_info(struct trace *trace)
{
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
    trace->info.late_steps = trace->merge.late_steps;
    trace->info.has_freed_records = trace->tail.has_freed;
    trace->info.damage = trace->source.damage;
    trace->info.ending = trace->source.damage             ? TRACE_DAMAGED
                         : header->stop == FORMAT_CAPPED  ? TRACE_CAPPED
                         : header->stop == FORMAT_NO_ROOM ? TRACE_NO_ROOM
                         : header->exited                 ? TRACE_EXITED
                                                          : TRACE_KILLED;
}

static void resume(struct trace *trace)
{
    uint64_t horizon_ns = trace->index.horizon_ns;
    if (trace->header.stop && trace->header.stop_ns < horizon_ns)
        horizon_ns = trace->header.stop_ns;
    merge_resume(&trace->merge, horizon_ns, trace->tail.safe_ns);
    update_info(trace);
}

static struct trace *open_with(const char *path, int access, char **error)
{
    struct trace *trace = NEW(struct trace);
    trace->path = alloc_string(path);
    char *refusal = header_open(&trace->source, path, access, &trace->header);
    if (refusal) {
        *error = alloc_format("%s: %s", path, refusal);
        free(refusal);
        trace_close(trace);
        return NULL;
    }
    trace_set_data_folder(trace, NULL);
    trace->index.horizon_ns = TRACE_NEVER;
    trace->merge = (struct stream_merge){
        .source = &trace->source, .index = &trace->index, .catalogue = &trace->catalogue};
    return trace;
}

struct trace *trace_open(const char *path, char **error)
{
    struct trace *trace = open_with(path, O_RDONLY, error);
    if (!trace)
        return NULL;
    chunks_index(&trace->index, &trace->source, &trace->header);
    catalogue_read(&trace->catalogue, &trace->source, trace->index.catalogue);
    trace->attachment =
        attachment_read(&trace->source, trace->index.attachments, &trace->catalogue.allotment);
    trace->tail.safe_ns = TRACE_NEVER;
    resume(trace);
    return trace;
}

struct trace *trace_tail(const char *path, const struct tail_options *options, char **error)
{
    struct trace *trace = open_with(path, options->frees ? O_RDWR : O_RDONLY, error);
    if (!trace)
        return NULL;
    trace->source.is_growing = true;
    trace->attachment.data = "";
    trace->tail = (struct tail){*options, &trace->source, &trace->header, &trace->index,
                                .catalogue = &trace->catalogue};
    tail_poll(&trace->tail, TAIL_MORE);
    resume(trace);
    return trace;
}

void trace_call_when_idle(struct trace *trace, void (*idle)(void *context), void *context)
{
    trace->idle = idle;
    trace->idle_context = context;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    if (trace->source.is_growing)
        tail_end(&trace->tail);
    tail_discard(&trace->tail, trace->data.path);
    merge_free(&trace->merge);
    catalogue_free(&trace->catalogue, &trace->source);
    capture_file_close(&trace->data);
    chunks_free(&trace->index);
    if (trace->source.file >= 0)
        close(trace->source.file);
    free(trace->source.damage);
    free(trace->path);
    free(trace);
}

/* The process may then recycle the captures before that time. It must not wait for an analysis that
 * is itself waiting for the process. */
static void tell_progress(struct trace *trace, bool is_stalled)
{
    struct tail *tail = &trace->tail;
    if (!trace->source.is_growing || trace->info.level != LEVEL_FULL)
        return;
    struct capture_reader reader = {MAX(trace->quiet_ns, trace->merge.given_ns), is_stalled};
    tail->is_awaited = capture_file_tell(
        &trace->data, tail->options.frees ? reader : (struct capture_reader){.is_stalled = true});
}

/* `polls` is how often it has waited for the same thing. */
static void await_news(struct trace *trace, enum tail_need need, unsigned polls)
{
    tell_progress(trace, need == TAIL_ANY_END && polls > TAIL_LAG_POLLS);
    if (trace->idle && trace->source.is_growing)
        trace->idle(trace->idle_context);
    tail_poll(&trace->tail, need);
    tell_progress(trace, false);
}

static __attribute__((noinline)) bool await_step(struct trace *trace, struct trace_step *step)
{
    for (unsigned polls = 0; !trace->merge.has_ended && !trace->merge.is_final;) {
        const struct trace_record *call = merge_awaited_call(&trace->merge);
        if (call && trace_may_enter_early(call) &&
            trace->merge.safe_ns > call->entry_ns + TRACE_LONG_WAIT_NS + 1) {
            merge_cease_to_await(&trace->merge);
        } else {
            trace->quiet_ns = call ? call->entry_ns : trace->merge.safe_ns;
            await_news(trace,
                       !call                       ? TAIL_MORE
                       : call->kind == TRACE_BUILD ? TAIL_SURE_END
                                                   : TAIL_ANY_END,
                       polls);
            polls += call != NULL;
            trace->quiet_ns = 0;
            resume(trace);
        }
        if (merge_next(&trace->merge, step))
            return true;
    }
    trace->merge.has_ended = true;
    update_info(trace);
    return false;
}

uint64_t trace_quiet_until(const struct trace *trace)
{
    return trace->quiet_ns;
}

bool trace_next(struct trace *trace, struct trace_step *step)
{
    return merge_next(&trace->merge, step) || await_step(trace, step);
}

const struct trace_info *trace_info(const struct trace *trace)
{
    return &trace->info;
}

const struct capture *trace_capture(struct trace *trace, uint64_t id)
{
    /* From the step that starts the launch, so that a row of them does not add up. */
    uint64_t deadline_ns = trace->merge.given_ns + 30 * UINT64_C(1000000000);
    static const struct capture too_late = {
        .absence = "it began too long after it was enqueued for the analysis to wait for its data",
        .remedy = "record the program with --level, and analyse the trace afterwards"};
    tell_progress(trace, false);
    const struct capture *capture = capture_file_read(&trace->data, id);
    for (unsigned polls = 0; trace->data.is_to_come && trace->source.is_growing; polls++) {
        if (trace->tail.safe_ns > deadline_ns || tail_is_pressed(&trace->tail))
            return &too_late;
        await_news(trace, TAIL_ANY_END, polls);
        capture = capture_file_read(&trace->data, id);
    }
    return capture;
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
    if (trace->merge.has_ended || source->bytes_read >= source->size)
        return 1;
    return (double)source->bytes_read / (double)source->size;
}

const struct trace_stack *trace_stack(struct trace *trace, uint32_t id)
{
    static const struct trace_stack empty;
    const struct trace_stack *stack = catalogue_stack(&trace->catalogue, id);
    return stack ? stack : &empty;
}

bool trace_is_static(const struct trace *trace, uint64_t address, uint32_t since, uint32_t until)
{
    return catalogue_had_module_at(&trace->catalogue, address, since, until);
}

char *trace_command_line(const struct trace_info *info, bool with_arguments)
{
    return with_arguments && *info->arguments
               ? alloc_format("%s %s", info->program, info->arguments)
               : alloc_string(info->program);
}
