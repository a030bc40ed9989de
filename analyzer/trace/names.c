#include "trace/names.h"

#include "base/array.h"
#include "base/table.h"

/* What is known under a number: of a stack, a place, a buffer, a thread or an actor. */
struct name_entry {
    uint64_t key;
    struct call_name name;
    UT_hash_handle hh;
};

/* A thread that is asked about. */
struct asked_thread {
    uint64_t id;
    struct named_call **next, **end;
    struct named_call latest; /* with the times of its entry and, as idle_ns, its return */
    struct call_name pending; /* its latest command, unless it has waited since */
    uint64_t pending_queue;
    UT_hash_handle hh;
};

/* The calls that are counted together: those of one thread, or of all callbacks. */
struct lineage {
    uint32_t number;
    struct name_entry *places;
};

struct actor_lineage {
    uint64_t actor;
    struct lineage *lineage, own;
    UT_hash_handle hh;
};

struct namer {
    struct trace *trace;
    struct name_entry *stacks;
    struct actor_lineage *actors; /* but for those that count as the main thread */
    struct lineage main, callbacks;
};

struct inquiry {
    struct name_entry *buffers;
    struct asked_thread *threads;
    size_t unanswered;
};

static struct call_name *entry_in(struct name_entry **table, uint64_t key)
{
    struct name_entry *entry;
    TABLE_FIND(*table, &key, entry);
    if (!entry) {
        entry = NEW(struct name_entry);
        entry->key = key;
        TABLE_ADD(*table, key, entry);
    }
    return &entry->name;
}

static struct call_name known_in(struct name_entry *table, uint64_t key)
{
    struct name_entry *entry;
    TABLE_FIND(table, &key, entry);
    return entry ? entry->name : (struct call_name){0};
}

static struct call_name digest_stack(const struct trace_stack *stack, size_t depth)
{
    struct call_name name = {.occurrence = 1};
    for (size_t i = 0; i < stack->count && i < depth; i++) {
        const struct trace_module *module = stack->frames[i].module;
        if (module)
            naming_add_frame(&name, module->path, module->build_id, stack->frames[i].offset);
    }
    for (size_t i = 0; i < stack->script_count; i++) {
        const struct trace_script_frame *frame = &stack->script_frames[i];
        naming_add_script_frame(
            &name, (struct trace_bytes){frame->function, strlen(frame->function)}, frame->line);
    }
    return name;
}

struct namer *namer_new(struct trace *trace)
{
    struct namer *namer = NEW(struct namer);
    *namer = (struct namer){trace, .callbacks.number = NAMING_CALLBACKS};
    return namer;
}

static void free_actor(struct actor_lineage *actor)
{
    TABLE_CLEAR(actor->own.places, free);
    free(actor);
}

static struct lineage *follow_actor(struct namer *namer, const struct trace_record *record)
{
    uint64_t id = record->actor;
    struct actor_lineage *actor;
    TABLE_FIND(namer->actors, &id, actor);
    if (actor && record->kind == TRACE_THREAD_END) {
        HASH_DEL(namer->actors, actor);
        free_actor(actor);
        return NULL;
    }
    if (!actor && (record->kind == TRACE_CALLBACK || record->kind == TRACE_THREAD_BEGIN)) {
        actor = NEW(struct actor_lineage);
        actor->actor = id;
        actor->lineage = record->kind == TRACE_CALLBACK ? &namer->callbacks : &actor->own;
        if (record->kind == TRACE_THREAD_BEGIN)
            actor->own.number = record->thread_begin.lineage;
        TABLE_ADD(namer->actors, actor, actor);
    }
    return actor ? actor->lineage : &namer->main;
}

struct call_name namer_take(struct namer *namer, const struct trace_record *record)
{
    struct lineage *lineage = follow_actor(namer, record);
    if (!lineage || record->kind >= TRACE_CALLBACK)
        return (struct call_name){0};
    size_t depth = naming_depth(record->kind, lineage->number);
    struct call_name *stack = entry_in(&namer->stacks, (uint64_t)depth << 32 | record->stack);
    if (!stack->occurrence)
        *stack = digest_stack(trace_stack(namer->trace, record->stack), depth);
    struct call_name name = *stack;
    name.thread = lineage->number;
    name.occurrence = ++entry_in(&lineage->places, name.site)->occurrence;
    return name;
}

void namer_free(struct namer *namer)
{
    TABLE_CLEAR(namer->stacks, free);
    TABLE_CLEAR(namer->actors, free_actor);
    TABLE_CLEAR(namer->main.places, free);
    TABLE_CLEAR(namer->callbacks.places, free);
    free(namer);
}

static struct schedule_bytes written_bytes(const struct inquiry *inquiry,
                                           const struct trace_record *record)
{
    for (size_t i = 0; record->kind == TRACE_ENQUEUE && i < record->enqueue.region_count; i++) {
        const struct trace_region *region = &record->enqueue.regions[i];
        if (region->writes && region->space == TRACE_IN_BUFFER && region->extent[1] == 1 &&
            region->extent[2] == 1 && !region->origin[1] && !region->origin[2])
            return (struct schedule_bytes){0, known_in(inquiry->buffers, region->base),
                                           region->origin[0], region->extent[0]};
    }
    return (struct schedule_bytes){0};
}

/* Gives the call's feeder. */
static struct call_name follow_commands(struct asked_thread *thread,
                                        const struct trace_record *record, struct call_name name)
{
    struct call_name none = {0}, before = thread->pending;
    if (record->kind == TRACE_FINISH || record->kind == TRACE_WAIT)
        thread->pending = none;
    if (record->kind != TRACE_ENQUEUE)
        return none;
    const struct trace_enqueue *enqueue = &record->enqueue;
    bool is_fed = enqueue->command == TRACE_MAP && enqueue->queue == thread->pending_queue;
    thread->pending = enqueue->blocking ? none : name;
    thread->pending_queue = enqueue->queue;
    return is_fed ? before : none;
}

/* Answers what was asked for up to the entry of `next`. */
static void answer(struct inquiry *inquiry, struct asked_thread *thread,
                   const struct named_call *next)
{
    const struct named_call *latest = &thread->latest;
    for (; thread->next < thread->end && (*thread->next)->time_ns <= next->entry_ns;
         thread->next++, inquiry->unanswered--) {
        struct named_call *call = *thread->next;
        bool is_open = latest->name.occurrence && latest->idle_ns >= call->time_ns;
        const struct named_call *found = is_open && next->entry_ns != call->time_ns ? latest : next;
        call->name = found->name;
        call->entry_ns = found->entry_ns;
        call->idle_ns = is_open ? latest->entry_ns : latest->idle_ns;
        call->feeder = found->feeder;
        call->bytes = found->bytes;
        if (call->buffer)
            call->bytes =
                (struct schedule_bytes){.buffer = known_in(inquiry->buffers, call->buffer)};
    }
}

static void take(struct inquiry *inquiry, const struct trace_record *record, struct call_name name)
{
    uint64_t id = record->thread;
    struct asked_thread *thread;
    TABLE_FIND(inquiry->threads, &id, thread);
    if (record->kind == TRACE_THREAD_BEGIN && thread)
        thread->latest = (struct named_call){.idle_ns = record->thread_begin.created_ns};
    if (!name.occurrence)
        return;
    struct named_call call = {.name = name, .entry_ns = record->entry_ns};
    if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_MEMORY)
        *entry_in(&inquiry->buffers, record->create.object.address) = call.name;
    if (!thread || thread->next == thread->end)
        return;
    call.idle_ns = record->return_ns;
    call.bytes = written_bytes(inquiry, record);
    call.feeder = follow_commands(thread, record, name);
    answer(inquiry, thread, &call);
    thread->latest = call;
}

static int compare_questions(const void *left, const void *right)
{
    const struct named_call *a = *(struct named_call *const *)left;
    const struct named_call *b = *(struct named_call *const *)right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void list_threads(struct inquiry *inquiry, struct named_call **questions, size_t count)
{
    qsort(questions, count, sizeof(struct named_call *), compare_questions);
    struct asked_thread *thread = NULL;
    for (struct named_call **question = questions; question < questions + count; question++) {
        if (!thread || thread->id != (*question)->thread) {
            thread = NEW(struct asked_thread);
            *thread = (struct asked_thread){.id = (*question)->thread, .next = question};
            TABLE_ADD(inquiry->threads, id, thread);
        }
        thread->end = question + 1;
    }
}

void names_find(const char *trace_path, struct named_call *const *calls, size_t count)
{
    char *error = NULL;
    struct trace *trace = count ? trace_open(trace_path, &error) : NULL;
    free(error);
    if (!trace)
        return;
    struct inquiry inquiry = {.unanswered = count};
    struct namer *namer = namer_new(trace);
    struct named_call **questions = alloc_copy(calls, count * sizeof(struct named_call *));
    list_threads(&inquiry, questions, count);
    for (struct trace_step step; inquiry.unanswered && trace_next(trace, &step);)
        if (!step.returns)
            take(&inquiry, step.record, namer_take(namer, step.record));
    for (struct asked_thread *thread = inquiry.threads; thread; thread = thread->hh.next)
        answer(&inquiry, thread, &(struct named_call){.entry_ns = TRACE_NEVER});
    TABLE_CLEAR(inquiry.buffers, free);
    TABLE_CLEAR(inquiry.threads, free);
    free(questions);
    namer_free(namer);
    trace_close(trace);
}
