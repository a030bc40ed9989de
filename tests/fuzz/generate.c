/* Takes each field of each record from one byte of the recipe. Nearly all values are small, so that
 * handles and ranges meet, and the rest are the extremes. */
#include "base/array.h"
#include "target.h"
#include "writer.h"

#include <clrace/fields.h>
#include <clrace/level.h>

enum { ACTORS = 4, HANDLES = 4, LONGEST_LIST = 2 };

struct coder {
    const uint8_t *at, *end;
    uint64_t now_ns;
    uint64_t enqueues_ns[2]; /* the latest, and the one before */
    size_t words_used;
    uint64_t words[256];
};

static uint8_t next_byte(struct coder *coder)
{
    return coder->at < coder->end ? *coder->at++ : 0;
}

static void *take_zeros(struct coder *coder, size_t size)
{
    uint64_t *words = &coder->words[coder->words_used];
    coder->words_used += (size + sizeof *words - 1) / sizeof *words;
    return memset(words, 0, size);
}

static inline bool since_format_2(const struct coder *coder)
{
    (void)coder;
    return true;
}

FIELDS field_word(struct coder *coder, uint64_t *value)
{
    uint8_t byte = next_byte(coder);
    if (byte < 200)
        *value = byte % HANDLES;
    else if (byte < 224)
        *value = coder->now_ns - (byte - 200U) * 1000U;
    else if (byte < 248)
        *value = UINT64_C(1) << (byte < 236 ? byte - 223 : 63 - 4 * (byte - 236));
    else
        *value = UINT64_MAX - (byte - 248U);
}

FIELDS field_at_most(struct coder *coder, uint32_t *value, uint32_t most)
{
    /* Image types and parameters, whose numbers the analyzer knows. */
    static const uint32_t known[] = {0x10f1, 0x10f2, 0x10f3, 0x10f4, 0x10f5, 0x10f6, 0x11b6,
                                     0x11b7, 0x4200, 0x4203, 0x11d0, 33,     4096,   UINT32_MAX};
    uint8_t byte = next_byte(coder);
    if (most < UINT8_MAX)
        *value = byte % (most + 1);
    else
        *value = byte < 160
                     ? byte % (ACTORS + 1U)
                     : known[byte % COUNT_OF(known)] & (most == UINT32_MAX ? most : most - 1);
}

FIELDS field_signed(struct coder *coder, int32_t *value)
{
    uint8_t byte = next_byte(coder);
    *value = byte < 240 ? 0 : byte - 251;
}

FIELDS field_flag(struct coder *coder, bool *value)
{
    *value = next_byte(coder) % 4 == 1;
}

FIELDS field_kernel(struct coder *coder, uint64_t *handle)
{
    field_word(coder, handle);
}

FIELDS field_queue(struct coder *coder, uint64_t *handle)
{
    field_word(coder, handle);
}

FIELDS field_bytes(struct coder *coder, struct trace_bytes *bytes)
{
    uint64_t *word = take_zeros(coder, sizeof *word);
    uint8_t size = next_byte(coder);
    field_word(coder, word);
    *bytes = (struct trace_bytes){word, size < 200 ? sizeof *word : size % sizeof *word};
}

FIELDS field_implied(struct coder *coder, uint64_t *value, uint64_t implied)
{
    (void)coder;
    *value = implied;
}

FIELDS field_list(struct coder *coder, void *pointer, size_t *count, size_t item_size,
                  struct field_items *items)
{
    *count = items->count = next_byte(coder) % (LONGEST_LIST + 1);
    items->next = take_zeros(coder, *count * item_size);
    memcpy(pointer, &items->next, sizeof items->next);
}

/* Gives a small number the address range of its type, unless it is null. */
static void place(const uint64_t *handle, enum trace_object type)
{
    if (*handle && *handle < HANDLES)
        *(uint64_t *)handle = 0x1000U * (type + 1) + 0x100 * *handle;
}

static void place_all(struct trace_words handles, enum trace_object type)
{
    for (size_t i = 0; i < handles.count; i++)
        place(&handles.items[i], type);
}

static void place_create(struct trace_create *create)
{
    enum trace_object type = create->object.type;
    place(&create->object.address, type);
    place(&create->context, TRACE_OBJECT_CONTEXT);
    if (type == TRACE_OBJECT_MEMORY) {
        place(&create->memory.parent, type);
        place(&create->memory.host_pointer, TRACE_OBJECT_ALLOCATION);
    } else if (type == TRACE_OBJECT_KERNEL) {
        place(&create->kernel.program, TRACE_OBJECT_PROGRAM);
        place(&create->kernel.original, type);
    } else if (type == TRACE_OBJECT_COMMAND_BUFFER) {
        place_all(create->queues, TRACE_OBJECT_QUEUE);
    }
}

static void place_enqueue(struct trace_enqueue *enqueue)
{
    place(&enqueue->queue, TRACE_OBJECT_QUEUE);
    place(&enqueue->command_buffer, TRACE_OBJECT_COMMAND_BUFFER);
    place(&enqueue->event, TRACE_OBJECT_EVENT);
    place_all(enqueue->waits, TRACE_OBJECT_EVENT);
    place_all(enqueue->semaphores, TRACE_OBJECT_SEMAPHORE);
    place(&enqueue->mapped_pointer, TRACE_OBJECT_ALLOCATION);
    place(&enqueue->object, enqueue->command == TRACE_LAUNCH  ? TRACE_OBJECT_KERNEL
                            : enqueue->command == TRACE_UNMAP ? TRACE_OBJECT_MEMORY
                                                              : TRACE_OBJECT_COMMAND_BUFFER);
    for (size_t i = 0; i < enqueue->region_count; i++)
        place(&enqueue->regions[i].base, enqueue->regions[i].space == TRACE_IN_POINTER
                                             ? TRACE_OBJECT_ALLOCATION
                                             : TRACE_OBJECT_MEMORY);
}

static void place_handles(struct trace_record *record)
{
    enum trace_kind kind = record->kind;
    if (kind == TRACE_CREATE)
        place_create(&record->create);
    else if (kind == TRACE_ENQUEUE)
        place_enqueue(&record->enqueue);
    else if (kind == TRACE_RETAIN || kind == TRACE_RELEASE)
        place(&record->reference.object.address, record->reference.object.type);
    else if (kind == TRACE_QUERY_HANDLES)
        place_all(record->query_handles.handles, record->query_handles.type);
    else if (kind == TRACE_FLUSH || kind == TRACE_FINISH || kind == TRACE_SET_QUEUE_ORDER)
        place(&record->queue, TRACE_OBJECT_QUEUE);
    else if (kind == TRACE_WAIT)
        place_all(record->events, TRACE_OBJECT_EVENT);
    else if (kind == TRACE_POLL || kind == TRACE_SET_USER_EVENT)
        place(&record->event_status.event, TRACE_OBJECT_EVENT);
    else if (kind == TRACE_REGISTER_CALLBACK || kind == TRACE_CALLBACK)
        place(&record->callback.object.address, record->callback.object.type);
    else if (kind == TRACE_CHANGE_COMMAND_BUFFER)
        place(&record->change_command_buffer.command_buffer, TRACE_OBJECT_COMMAND_BUFFER);
    else if (kind == TRACE_SET_ARG || kind == TRACE_SET_EXEC_INFO)
        place(&record->set_arg.kernel, TRACE_OBJECT_KERNEL);
    else if (kind == TRACE_ACCESS)
        place(&record->access.address, TRACE_OBJECT_ALLOCATION);
    else if (kind == TRACE_LOAN)
        place(&record->loan.address, TRACE_OBJECT_ALLOCATION);
    if (kind == TRACE_SET_ARG)
        place(record->set_arg.value.data, record->set_arg.form == TRACE_ARG_POINTER
                                              ? TRACE_OBJECT_ALLOCATION
                                              : TRACE_OBJECT_MEMORY);
    if (kind == TRACE_QUERY_HANDLES)
        place(&record->query_handles.holder.address, record->query_handles.holder.type);
}

/* Something for the recipe to work on. */
static void add_objects(struct trace_writer *writer, struct coder *coder)
{
    for (uint64_t handle = 1; handle < HANDLES; handle++) {
        uint64_t queue = handle;
        const struct trace_create creations[] = {
            {.object = {TRACE_OBJECT_CONTEXT, handle}},
            {{TRACE_OBJECT_QUEUE, handle}, 1, .queue = {1 + handle / 3, handle == 2}},
            {{TRACE_OBJECT_MEMORY, handle},
             1,
             .memory = {TRACE_BUFFER, .size = 4096, .host_pointer = handle == 3 ? handle : 0}},
            {{TRACE_OBJECT_ALLOCATION, handle},
             1,
             .allocation = {(unsigned)handle - 1, .size = 32}},
            {{TRACE_OBJECT_PROGRAM, handle}, 1, .program = {.origin = TRACE_FROM_BINARY}},
            {{TRACE_OBJECT_KERNEL, handle}, .kernel = {handle, 0, writer_text("k")}},
            {{TRACE_OBJECT_EVENT, handle}, 1, .is_user_event = true},
            {{TRACE_OBJECT_COMMAND_BUFFER, handle}, .queues = {&queue, 1}},
            {.object = {TRACE_OBJECT_SEMAPHORE, handle}}};
        for (size_t i = 0; i < COUNT_OF(creations); i++) {
            struct trace_record record = {TRACE_CREATE,          1, "create", 1, 1, ++coder->now_ns,
                                          .create = creations[i]};
            place_handles(&record);
            writer_add(writer, &record);
        }
    }
}

static enum trace_kind next_kind(struct coder *coder)
{
    uint8_t byte = next_byte(coder);
    if (byte >= 140 && byte < 160)
        return TRACE_ACCESS;
    return byte < 160 ? byte % TRACE_KIND_COUNT : byte < 180 ? TRACE_SET_ARG : TRACE_ENQUEUE;
}

/* What the field list cannot know: most commands are real, and no program needs a compiler. */
static void adjust(struct trace_record *record, uint8_t choice)
{
    if (record->kind == TRACE_ENQUEUE && choice % 8)
        record->enqueue.command_buffer = 0;
    if (record->kind == TRACE_SET_ARG && choice % 8)
        record->set_arg.size = record->set_arg.value.size;
    if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_PROGRAM)
        record->create.program.origin = TRACE_FROM_BINARY;
    if (choice % 16 != 1)
        record->use_count = 0;
    if (choice % 32 != 3)
        place_handles(record);
}

/* A note about host memory names its command by the time of the enqueue. */
static void aim_at_command(struct coder *coder, struct trace_record *record, uint8_t choice)
{
    if (record->kind == TRACE_ENQUEUE) {
        coder->enqueues_ns[1] = coder->enqueues_ns[0];
        coder->enqueues_ns[0] = record->entry_ns;
    }
    if (record->kind == TRACE_ACCESS && choice % 8)
        record->access.enqueue_ns = coder->enqueues_ns[choice % 8 == 1];
    if (record->kind == TRACE_LOAN && choice % 8)
        record->loan.enqueue_ns = coder->enqueues_ns[choice % 8 == 1];
}

void generate_trace(const char *path, const uint8_t *recipe, size_t size)
{
    struct coder coder = {.at = recipe, .end = recipe + size};
    struct trace_writer *writer = writer_open(path);
    uint8_t ending = next_byte(&coder);
    writer_header(writer)->exited = ending & 1;
    writer_header(writer)->has_host_hooks = ending & 6;
    writer_header(writer)->level = ending & 24 ? LEVEL_STANDARD : LEVEL_FAST;
    add_objects(writer, &coder);
    uint64_t in_call_until[ACTORS] = {0}, in_callback_until[ACTORS] = {0};
    for (coder.now_ns = 30000; coder.at < coder.end; coder.now_ns += 1000) {
        struct trace_record record = {next_kind(&coder), .function = "call",
                                      .entry_ns = coder.now_ns};
        uint8_t actor = next_byte(&coder) % ACTORS, length = next_byte(&coder);
        record.actor = actor + 1U;
        record.thread = 1 + actor % 3U;
        record.return_ns = length == 255
                               ? TRACE_NEVER
                               : coder.now_ns + 100 + (length > 200 ? length % 8 * 1000U : 0);
        coder.words_used = 0;
        field_signed(&coder, &record.status);
        fields_of_record(&coder, &record);
        uint8_t choice = next_byte(&coder);
        adjust(&record, choice);
        aim_at_command(&coder, &record, choice);
        /* Calls that overlap would end the trace. */
        uint64_t *until = record.kind == TRACE_CALLBACK ? in_callback_until : in_call_until;
        if (record.kind < TRACE_FIRST_NOTE) {
            if (in_call_until[actor] > coder.now_ns || until[actor] > coder.now_ns)
                continue;
            if (in_callback_until[actor] > coder.now_ns &&
                record.return_ns > in_callback_until[actor])
                record.return_ns = in_callback_until[actor];
            until[actor] = record.return_ns;
        }
        writer_add(writer, &record);
    }
    writer_close(writer);
}
