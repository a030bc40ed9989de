#include "trace/merge.h"

#include "trace/calls.h"

#include <inttypes.h>

/* A stream that has begun and not ended, and the call at its head. */
struct stream_head {
    struct trace_record record;
    bool returns; /* the next step is the record's return */
    bool is_instant;
    bool is_open;    /* its return may yet be written */
    bool is_awaited; /* and until then its entry is held back */
    struct stream stream;
};

enum activity { IN_CALL = 1, IN_CALLBACK = 2 };

static void close_stream(struct stream_merge *merge, struct stream_head *head)
{
    merge->has_ended |= head->stream.state == STREAM_DAMAGED;
    stream_close(&head->stream);
}

static void free_head(struct stream_merge *merge, struct stream_head *head)
{
    source_return(merge->source, sizeof *head);
    free(head);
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
        return precedes_at_same_time(a->head, b->head);
    return a->time_ns < b->time_ns;
}

static inline void replace_top(struct stream_merge *merge, struct pending_step step)
{
    struct pending_step *heap = merge->heap.items;
    size_t count = merge->heap.count, at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count)
            child += precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &step))
            break;
        heap[at] = heap[child];
    }
    heap[at] = step;
}

static void push(struct stream_merge *merge, struct pending_step step)
{
    /* A set that read no clock is dated back, but only past steps that have no bearing on it. */
    bool is_dated_back = step.head->record.latest_ns && !step.head->returns;
    merge->late_steps += step.time_ns < merge->given_ns && !is_dated_back;
    ARRAY_PUSH(&merge->heap, step);
    struct pending_step *heap = merge->heap.items;
    size_t at = merge->heap.count - 1;
    for (; at && precedes(&step, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = step;
}

static bool read_call(const struct stream_merge *merge, struct stream_head *head)
{
    bool is_read = calls_next(&head->stream, merge->catalogue, merge->horizon_ns, &head->record);
    head->returns = false;
    head->is_instant = trace_is_instant(&head->record);
    head->is_open = head->is_awaited = is_read && head->stream.state == STREAM_WAITING;
    return is_read;
}

static void read_return(const struct stream_merge *merge, struct stream_head *head)
{
    stream_resume(&head->stream);
    calls_read_return(&head->stream, merge->horizon_ns, &head->record);
    head->is_open = head->stream.state == STREAM_WAITING;
    head->is_awaited &= head->is_open;
}

/* For a head that has no step to offer. */
static __attribute__((noinline)) void set_aside(struct stream_merge *merge,
                                                struct stream_head *head, bool is_in_call)
{
    if (head->stream.state == STREAM_WAITING) {
        ARRAY_PUSH(&merge->parked, head);
        return;
    }
    close_stream(merge, head);
    if (is_in_call)
        ARRAY_PUSH(&merge->stuck, head);
    else
        free_head(merge, head);
}

static void take_up(struct stream_merge *merge, struct stream_head *head)
{
    bool is_in_call = head->is_open;
    if (is_in_call)
        read_return(merge, head);
    head->returns = is_in_call && head->record.return_ns != TRACE_NEVER;
    if (head->returns)
        push(merge, (struct pending_step){head->record.return_ns, head});
    else if (!is_in_call && read_call(merge, head))
        push(merge, (struct pending_step){head->record.entry_ns, head});
    else
        set_aside(merge, head, is_in_call);
}

static void look_ahead_to_next_stream(struct stream_merge *merge)
{
    const struct chunk_index *index = merge->index;
    merge->next_stream_ns = merge->streams_begun < index->streams.count
                                ? index->streams.items[merge->streams_begun]->header.start_ns
                                : TRACE_NEVER;
}

static __attribute__((noinline)) void begin_next_stream(struct stream_merge *merge)
{
    if (!source_claim(merge->source, sizeof(struct stream_head))) {
        merge->has_ended = true;
        return;
    }
    struct stream_head *head = NEW(struct stream_head);
    stream_open(&head->stream, merge->source, merge->index->streams.items[merge->streams_begun++]);
    look_ahead_to_next_stream(merge);
    take_up(merge, head);
}

void merge_resume(struct stream_merge *merge, uint64_t horizon_ns, uint64_t safe_ns)
{
    merge->is_final = safe_ns == TRACE_NEVER;
    merge->horizon_ns = horizon_ns;
    merge->safe_ns = safe_ns < horizon_ns ? safe_ns : horizon_ns;
    chunks_sort_streams(merge->index, merge->streams_begun);
    merge->streams_begun = 0;
    look_ahead_to_next_stream(merge);
    ARRAY_FOREACH (step, &merge->heap) {
        if (step->head->is_open) {
            read_return(merge, step->head);
            step->head->is_instant = trace_is_instant(&step->head->record);
        }
    }
    __typeof__(merge->parked) parked = merge->parked;
    merge->parked = (__typeof__(parked)){0};
    ARRAY_FOREACH (head, &parked) {
        stream_resume(&(*head)->stream);
        take_up(merge, *head);
    }
    ARRAY_FREE(&parked);
}

static void advance_top(struct stream_merge *merge)
{
    struct stream_head *head = merge->heap.items[0].head;
    const struct trace_record *record = &head->record;
    bool was_entry = !head->returns && !head->is_instant;
    if (was_entry && record->return_ns != TRACE_NEVER) {
        head->returns = true;
        replace_top(merge, (struct pending_step){record->return_ns, head});
    } else if (!was_entry && read_call(merge, head)) {
        replace_top(merge, (struct pending_step){record->entry_ns, head});
    } else {
        if (--merge->heap.count)
            replace_top(merge, merge->heap.items[merge->heap.count]);
        set_aside(merge, head, was_entry);
    }
}

/* An actor is in one call at a time, and that call may be inside its one callback. */
static bool nests_properly(struct stream_merge *merge, const struct stream_head *head)
{
    if (head->record.kind >= TRACE_FIRST_NOTE)
        return true;
    while (merge->activities.count <= head->record.actor)
        ARRAY_PUSH(&merge->activities, 0);
    uint8_t *activity = &merge->activities.items[head->record.actor];
    bool is_callback = head->record.kind == TRACE_CALLBACK;
    bool is_proper = is_callback ? *activity == (head->returns ? IN_CALLBACK : 0)
                                 : head->returns || !(*activity & IN_CALL);
    if (!head->is_instant)
        *activity ^= is_callback ? IN_CALLBACK : IN_CALL;
    return is_proper ||
           source_damaged(merge->source, "calls of actor %" PRIu32 " overlap at %" PRIu64 " ns",
                          head->record.actor, head->record.entry_ns);
}

static bool has_due_step(const struct stream_merge *merge)
{
    return !merge->has_ended && merge->heap.count && merge->heap.items[0].time_ns < merge->safe_ns;
}

bool merge_next(struct stream_merge *merge, struct trace_step *step)
{
    if (merge->top_was_given)
        advance_top(merge);
    while ((!merge->heap.count || merge->next_stream_ns <= merge->heap.items[0].time_ns) &&
           !merge->has_ended && merge->streams_begun < merge->index->streams.count)
        begin_next_stream(merge);
    merge->top_was_given = false;
    if (!has_due_step(merge) || merge->heap.items[0].head->is_awaited)
        return false;
    const struct stream_head *head = merge->heap.items[0].head;
    merge->top_was_given = nests_properly(merge, head);
    merge->has_ended = !merge->top_was_given;
    if (merge->given_ns < merge->heap.items[0].time_ns)
        merge->given_ns = merge->heap.items[0].time_ns;
    *step = (struct trace_step){&head->record, head->returns};
    return merge->top_was_given;
}

const struct trace_record *merge_awaited_call(const struct stream_merge *merge)
{
    return has_due_step(merge) ? &merge->heap.items[0].head->record : NULL;
}

void merge_cease_to_await(struct stream_merge *merge)
{
    merge->heap.items[0].head->is_awaited = false;
}

void merge_free(struct stream_merge *merge)
{
    ARRAY_FOREACH (step, &merge->heap)
        ARRAY_PUSH(&merge->parked, step->head);
    ARRAY_FOREACH (head, &merge->parked) {
        close_stream(merge, *head);
        free_head(merge, *head);
    }
    ARRAY_FOREACH (head, &merge->stuck)
        free_head(merge, *head);
    ARRAY_FREE(&merge->heap);
    ARRAY_FREE(&merge->parked);
    ARRAY_FREE(&merge->stuck);
    ARRAY_FREE(&merge->activities);
}
