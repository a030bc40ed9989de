#include "trace/decode.h"

#include "base/alloc.h"

#include <clrace/fields.h>
#include <string.h>

/* After a fault every field reads as 0, so the lists need no early exits. */
struct coder {
    struct record_bytes bytes;
    struct decoder *decoder;
    bool failed;
};

static inline __attribute__((always_inline)) uint64_t fail(struct coder *coder)
{
    coder->failed = true;
    coder->bytes.at = coder->bytes.end;
    return 0;
}

static inline __attribute__((always_inline)) uint64_t take(struct coder *coder, uint64_t most)
{
    uint64_t value;
    if (coder->bytes.at < coder->bytes.end && *coder->bytes.at < 0x80)
        value = *coder->bytes.at++;
    else if (!decode_varint(&coder->bytes, &value))
        return fail(coder);
    return value <= most ? value : fail(coder);
}

/* The length of something whose parts each take a byte at least. */
static inline __attribute__((always_inline)) size_t take_length(struct coder *coder, uint64_t most)
{
    uint64_t length = take(coder, most);
    return length <= (size_t)(coder->bytes.end - coder->bytes.at) ? length : fail(coder);
}

static inline void *allocate(struct decoder *decoder, size_t size)
{
    size_t words = (size + sizeof *decoder->scratch - 1) / sizeof *decoder->scratch;
    if (words > DECODER_SCRATCH_WORDS - decoder->scratch_used)
        return allotment_take(&decoder->overflow, decoder->source, size);
    decoder->scratch_used += words;
    return &decoder->scratch[decoder->scratch_used - words];
}

static inline bool since_format_2(const struct coder *coder)
{
    return coder->decoder->source->version >= 2;
}

FIELDS field_word(struct coder *coder, uint64_t *value)
{
    *value = take(coder, UINT64_MAX);
}

FIELDS field_at_most(struct coder *coder, uint32_t *value, uint32_t most)
{
    *value = (uint32_t)take(coder, most);
}

FIELDS field_signed(struct coder *coder, int32_t *value)
{
    uint32_t folded = (uint32_t)take(coder, UINT32_MAX);
    *value = (int32_t)(folded >> 1 ^ (folded & 1 ? UINT32_MAX : 0));
}

FIELDS field_flag(struct coder *coder, bool *value)
{
    *value = take(coder, 1);
}

FIELDS field_kernel(struct coder *coder, uint64_t *handle)
{
    *handle = coder->decoder->history.kernel ^= take(coder, UINT64_MAX);
}

FIELDS field_queue(struct coder *coder, uint64_t *handle)
{
    *handle = coder->decoder->history.queue ^= take(coder, UINT64_MAX);
}

/* A copy, since the window on the file may move before the call's return is found. */
FIELDS take_bytes(struct coder *coder, struct trace_bytes *bytes, size_t size)
{
    char *copy = size ? allocate(coder->decoder, size + 1) : NULL;
    *bytes = copy ? (struct trace_bytes){copy, size} : (struct trace_bytes){"", 0};
    if (!copy) {
        if (size)
            fail(coder);
        return;
    }
    memcpy(copy, coder->bytes.at, size);
    copy[size] = '\0';
    coder->bytes.at += size;
}

FIELDS field_bytes(struct coder *coder, struct trace_bytes *bytes)
{
    take_bytes(coder, bytes, take_length(coder, FORMAT_MAX_RECORD));
}

FIELDS field_implied(struct coder *coder, uint64_t *value, uint64_t implied)
{
    (void)coder;
    *value = implied;
}

FIELDS field_list(struct coder *coder, void *pointer, size_t *count, size_t item_size,
                  struct field_items *items)
{
    items->count = take_length(coder, FORMAT_MAX_ITEMS);
    items->next = items->count ? allocate(coder->decoder, items->count * item_size) : NULL;
    if (items->next)
        memset(items->next, 0, items->count * item_size);
    else if (items->count)
        items->count = fail(coder);
    memcpy(pointer, &items->next, sizeof items->next);
    *count = items->count;
}

bool decode_actor(struct decoder *decoder, struct record_bytes bytes)
{
    struct coder coder = {bytes, decoder, false};
    field_at_most(&coder, &decoder->history.actor, FORMAT_MAX_ACTOR);
    return !coder.failed;
}

bool decode_entry(struct decoder *decoder, struct record_bytes bytes, struct trace_record *record,
                  uint32_t *function)
{
    struct coder coder = {bytes, decoder, false};
    field_at_most(&coder, function, FORMAT_MAX_FUNCTION);
    fields_of_record(&coder, record);
    return !coder.failed;
}

/* Sets are too many to clear the whole record for each. */
static void begin_set(struct trace_record *record)
{
    record->kind = TRACE_SET_ARG;
    record->latest_ns = 0;
    record->status = 0;
    record->overlapped = false;
    record->uses = NULL;
    record->use_count = 0;
}

bool decode_short_set(struct decoder *decoder, struct record_bytes bytes,
                      struct trace_record *record, uint32_t *function, bool is_done)
{
    struct coder coder = {bytes, decoder, false};
    begin_set(record);
    record->set_arg.form = TRACE_ARG_VALUE;
    field_at_most(&coder, function, FORMAT_MAX_FUNCTION);
    fields_of_short_set(&coder, &record->stack, &record->set_arg);
    size_t size = record->set_arg.size = (size_t)(coder.bytes.end - coder.bytes.at);
    /* With no return to look for, the window stays where it is. */
    if (is_done)
        record->set_arg.value = (struct trace_bytes){coder.bytes.at, size};
    else
        take_bytes(&coder, &record->set_arg.value, size == sizeof(uint64_t) ? size : 0);
    if (since_format_2(&coder) && size != sizeof(uint64_t))
        record->set_arg.size = take(&coder, FORMAT_LONGEST_BRIEF);
    return !coder.failed;
}

static bool has_habits(struct decoder *decoder)
{
    if (!decoder->habits && source_claim(decoder->source, sizeof *decoder->habits))
        decoder->habits = NEW(struct decoder_habits);
    return decoder->habits != NULL;
}

void decoder_close(struct decoder *decoder)
{
    decoder_reset(decoder);
    source_return(decoder->source, decoder->habits ? sizeof *decoder->habits : 0);
    free(decoder->habits);
    decoder->habits = NULL;
    decoder->open_launch = NULL;
}

bool decode_set_habit(struct decoder *decoder, struct record_bytes bytes)
{
    struct coder coder = {bytes, decoder, false};
    if (!has_habits(decoder))
        return false;
    struct set_habit *habit = &decoder->habits->sets[take(&coder, SET_HABITS - 1)];
    fields_of_set_habit(&coder, habit);
    return !coder.failed && habit_value_size(habit->form, habit->size) <= sizeof habit->value;
}

bool decode_habitual_set(struct decoder *decoder, struct record_bytes bytes,
                         struct trace_record *record, uint32_t *function)
{
    if (bytes.at == bytes.end || !decoder->habits)
        return false;
    struct set_habit *habit = &decoder->habits->sets[*bytes.at++];
    size_t size = habit_value_size(habit->form, habit->size);
    if (!habit->function || bytes.end - bytes.at > (ptrdiff_t)sizeof habit->value)
        return false;
    for (unsigned shift = 0; bytes.at < bytes.end; shift += 8)
        habit->value ^= (uint64_t)*bytes.at++ << shift;
    begin_set(record);
    *function = habit->function;
    record->stack = habit->stack;
    record->set_arg = (struct trace_set_arg){
        habit->kernel, habit->index, habit->form, habit->size, {&habit->value, size}};
    return true;
}

bool decode_launch(struct decoder *decoder, struct record_bytes bytes, struct trace_record *record,
                   uint32_t *function, bool is_new)
{
    struct coder coder = {bytes, decoder, false};
    if (!has_habits(decoder))
        return false;
    struct launch_habit *habit = &decoder->habits->launches[take(&coder, LAUNCH_HABITS - 1)];
    if (is_new) {
        *habit = (struct launch_habit){0};
        fields_of_launch_habit(&coder, habit);
    }
    decoder->open_launch = habit;
    *function = habit->function;
    record->kind = TRACE_ENQUEUE;
    record->stack = habit->stack;
    record->enqueue.command = TRACE_LAUNCH;
    record->enqueue.queue = habit->queue;
    record->enqueue.object = habit->kernel;
    if (coder.bytes.at < coder.bytes.end)
        fields_of_launch_extras(&coder, &record->enqueue);
    return !coder.failed && habit->function;
}

static bool decode_usual_return(struct decoder *decoder, struct record_bytes bytes,
                                struct trace_record *record)
{
    uint64_t event = 0;
    if (!decoder->open_launch || (bytes.at < bytes.end && !decode_varint(&bytes, &event)))
        return false;
    record->enqueue.event = event;
    record->enqueue.geometry = decoder->open_launch->geometry;
    return true;
}

static __attribute__((noinline)) bool decode_restated(struct decoder *decoder, const uint8_t *at,
                                                      const uint8_t *end,
                                                      struct trace_record *record)
{
    struct coder coder = {{at, end}, decoder, false};
    struct trace_record restated = {.kind = record->kind,
                                    .function = record->function,
                                    .actor = record->actor,
                                    .thread = record->thread,
                                    .entry_ns = record->entry_ns};
    fields_of_record(&coder, &restated);
    if (!coder.failed)
        *record = restated;
    return !coder.failed;
}

/* Nothing more is read until the next call, so the value can stay in the window. */
static bool decode_set_success(struct record_bytes bytes, struct trace_record *record)
{
    size_t size = (size_t)(bytes.end - bytes.at);
    if (record->kind != TRACE_SET_ARG ||
        record->set_arg.value.size + size !=
            habit_value_size(record->set_arg.form, record->set_arg.size))
        return false;
    if (size)
        record->set_arg.value = (struct trace_bytes){bytes.at, size};
    return true;
}

bool decode_return(struct decoder *decoder, struct record_bytes bytes, struct trace_record *record,
                   enum format_tag tag)
{
    if (tag == FORMAT_SET_SUCCEEDED)
        return decode_set_success(bytes, record);
    if (tag == FORMAT_RETURN_AS_USUAL)
        return decode_usual_return(decoder, bytes, record);
    struct coder coder = {bytes, decoder, false};
    int32_t status;
    field_signed(&coder, &status);
    if (tag == FORMAT_RETURN_RESULTS)
        fields_of_results(&coder, record);
    else if (tag == FORMAT_RETURN_RESTATED &&
             !decode_restated(decoder, coder.bytes.at, coder.bytes.end, record))
        return false;
    if (coder.failed)
        return false;
    if (tag == FORMAT_RETURN_RESULTS && decoder->open_launch)
        decoder->open_launch->geometry = record->enqueue.geometry;
    record->status = status;
    return true;
}

bool decode_function(struct decoder *decoder, struct record_bytes bytes, uint32_t *number,
                     struct trace_bytes *name)
{
    struct coder coder = {bytes, decoder, false};
    fields_of_function(&coder, number, name);
    return !coder.failed;
}

bool decode_module(struct decoder *decoder, struct record_bytes bytes,
                   struct catalogue_module *module)
{
    struct coder coder = {bytes, decoder, false};
    fields_of_module(&coder, module);
    return !coder.failed;
}

bool decode_stack(struct decoder *decoder, struct record_bytes bytes, struct catalogue_stack *stack)
{
    struct coder coder = {bytes, decoder, false};
    fields_of_stack(&coder, stack);
    return !coder.failed;
}
