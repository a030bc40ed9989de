#include "calls/call.h"

#include "calls/repeats.h"
#include "objects/driver.h"
#include "record/thread.h"
#include "stack/stack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct call_block {
    struct call_block *next;
    uint64_t words[];
};

static uint32_t take_stack(const struct call *call)
{
    const struct trace_record *record = &call->record;
    if (!record_is_on()) {
        bool may_use_kernel = record->kind == TRACE_SET_EXEC_INFO || record->kind == TRACE_CREATE ||
                              (record->kind == TRACE_ENQUEUE && record->enqueue.object);
        return may_use_kernel ? stack_of_caller(call->return_address) : 0;
    }
    if (record->kind == TRACE_OTHER && !record->use_count)
        return stack_of_caller(call->return_address);
    return stack_capture();
}

void call_begin(struct call *call, enum trace_kind kind, const void *return_address)
{
    this_thread.in_call = true;
    call->entrance = this_thread.entrance;
    call->return_address = return_address;
    call->is_entered = false;
    call->ending = FORMAT_RETURN;
    call->blocks = NULL;
    call->space_used = 0;
    struct trace_record *record = &call->record;
    record->kind = kind;
    record->function = call->entrance->name;
    record->actor = thread_actor();
    record->thread = this_thread.id;
    record->status = CALL_UNWOUND;
    record->overlapped = false;
    record->uses = call->uses;
    record->use_count = 0;
    memset(&record->other, 0, sizeof *record - offsetof(struct trace_record, other));
    observers_enter();
}

void call_enter(struct call *call)
{
    struct trace_record *record = &call->record;
    if (force_is_on)
        force_before_call(&call->observed.forced, record);
    record->stack = take_stack(call);
    record->entry_ns = thread_stamp();
    observers_before_driver(&call->observed, record);
    record_entry(record, call->entrance->function);
    call->is_entered = true;
}

/* Tells the threads that poll or flush that their next such call is news. It runs after the return
 * is stamped, so a call that sees the news is stamped later still. */
static void announce_changes(const struct trace_record *record)
{
    if (record->kind == TRACE_ENQUEUE && !record->enqueue.command_buffer) {
        repeats_invalidate(record->enqueue.event);
        if (record->enqueue.command == TRACE_RUN_COMMAND_BUFFER)
            repeats_invalidate_all_queues();
        else
            repeats_invalidate(record->enqueue.queue);
    } else if (record->kind == TRACE_RELEASE) {
        repeats_invalidate(record->reference.object.address);
    } else if (record->kind == TRACE_CREATE) {
        repeats_invalidate(record->create.object.address);
    } else if (record->kind == TRACE_UNMODELLED) {
        repeats_invalidate_all_queues();
    }
}

static bool may_be_argument(struct trace_handle object)
{
    return object.type != TRACE_OBJECT_EVENT && object.type != TRACE_OBJECT_KERNEL;
}

/* A set that reads no clock is dated back, but must stay after such a call of another thread. */
static bool changes_possible_arguments(const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_CREATE:
        return may_be_argument(record->create.object);
    case TRACE_RELEASE:
        return may_be_argument(record->reference.object);
    case TRACE_ENQUEUE:
        return record->enqueue.command == TRACE_FREE;
    default:
        return record->kind == TRACE_UNMODELLED;
    }
}

static __attribute__((noinline)) void free_blocks(struct call_block *block)
{
    int saved_errno = errno;
    for (struct call_block *next; block; block = next) {
        next = block->next;
        free(block);
    }
    errno = saved_errno;
}

static __attribute__((noinline)) void release_hidden_event(cl_event event)
{
    int saved_errno = errno;
    DRIVER(clReleaseEvent)(event);
    errno = saved_errno;
}

void call_end(struct call *call)
{
    struct trace_record *record = &call->record;
    record->return_ns = 0;
    if (call->is_entered) {
        observers_after_driver(&call->observed, record);
        record->return_ns = thread_stamp();
        record_return(record, call->ending);
        announce_changes(record);
        if (changes_possible_arguments(record))
            handles_epoch++;
        const struct submission *submission = call->observed.submission;
        if (submission && submission->event && !submission->program_event)
            release_hidden_event(submission->event);
        if (submission && capture_is_on)
            capture_await_analysis(&call->observed.capture, record);
    }
    if (call->blocks)
        free_blocks(call->blocks);
    observers_leave(record->return_ns);
    this_thread.in_call = false;
}

void call_use(struct call *call, enum trace_object type, uint64_t handle)
{
    if (handle && call->record.use_count < CALL_MAX_USES)
        call->uses[call->record.use_count++] = (struct trace_handle){type, handle};
}

void *call_allocate(struct call *call, size_t size)
{
    size_t words = (size + sizeof *call->space - 1) / sizeof *call->space;
    if (words <= CALL_SPACE_WORDS - call->space_used) {
        call->space_used += words;
        return &call->space[call->space_used - words];
    }
    int saved_errno = errno;
    struct call_block *block = malloc(sizeof *block + size);
    errno = saved_errno;
    if (!block) {
        record_give_up(strerror(ENOMEM));
        return NULL;
    }
    block->next = call->blocks;
    call->blocks = block;
    return block->words;
}

struct trace_words call_copy_words(struct call *call, const void *words, size_t count)
{
    bool is_sound = words && count && count <= FORMAT_MAX_ITEMS;
    uint64_t *copy = is_sound ? call_allocate(call, count * sizeof *copy) : NULL;
    return (struct trace_words){copy ? memcpy(copy, words, count * sizeof *copy) : NULL,
                                copy ? count : 0};
}

struct trace_words call_hash_binaries(struct call *call, const void *const *binaries,
                                      const size_t *sizes, size_t count)
{
    uint64_t *hashes = binaries && sizes ? call_allocate(call, count * sizeof *hashes) : NULL;
    size_t hash_count = 0;
    for (size_t i = 0; hashes && i < count; i++)
        if (binaries[i] && sizes[i])
            hashes[hash_count++] = XXH3_64bits(binaries[i], sizes[i]);
    return (struct trace_words){hashes, hash_count};
}

void call_enter_create(struct call *call, enum trace_object type, cl_context context)
{
    call->record.create.object.type = type;
    call->record.create.context = word(context);
    call->errcode = NULL;
    call_enter(call);
}

cl_int *call_errcode(struct call *call, cl_int *errcode)
{
    call->own_errcode = CL_SUCCESS;
    return call->errcode = errcode ? errcode : &call->own_errcode;
}

bool call_created(struct call *call, const void *object)
{
    call->record.create.object.address = word(object);
    if (object)
        call_restate(call);
    cl_int status = !object && call->errcode ? *call->errcode : CL_SUCCESS;
    /* clSVMAlloc does not say why it fails. */
    call_status(call, object || status ? status : CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return object != NULL;
}
