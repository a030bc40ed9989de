#include "format/encode.h"

#include "format/coder.h"
#include "format/encode_habits.h"

void encode_move_to(struct encoder *encoder, struct format_chunk *chunk)
{
    if (encoder->chunk)
        put_lone_tag(encoder, FORMAT_CONTINUED);
    encoder->chunk = chunk;
    encoder->cursor = (uint8_t *)(chunk + 1);
    encoder->limit = (uint8_t *)chunk + chunk->size;
    encoder->sum = chunk->check;
    encoder->history = (struct format_history){.time_ns = chunk->start_ns};
}

void encode_end(struct encoder *encoder)
{
    if (encoder->chunk)
        put_lone_tag(encoder, FORMAT_END);
}

size_t encode_entry(struct encoder *encoder, const struct trace_record *record, uint32_t function)
{
    size_t wanted = switch_actor(encoder, record->actor);
    if (wanted)
        return wanted;
    encoder->open_launch = NULL;
    if (encoder->launches && encode_is_plain_launch(record))
        return encode_launch(encoder, record, function);
    struct coder coder;
    if (begin(&coder, encoder, record->entry_ns)) {
        put(&coder, function);
        fields_of_record(&coder, (struct trace_record *)record);
    }
    return commit(&coder, encoder, FORMAT_ENTRY + record->kind);
}

size_t encode_return(struct encoder *encoder, const struct trace_record *record,
                     enum format_tag tag)
{
    bool ends_launch =
        record->kind == TRACE_ENQUEUE && tag == FORMAT_RETURN_RESULTS && encoder->open_launch;
    if (ends_launch && encode_is_usual_return(encoder, record))
        return encode_usual_return(encoder, record->return_ns, record->enqueue.event);
    struct coder coder;
    if (begin(&coder, encoder, record->return_ns)) {
        field_signed(&coder, (int32_t *)&record->status);
        if (tag == FORMAT_RETURN_RESULTS)
            fields_of_results(&coder, (struct trace_record *)record);
        else if (tag == FORMAT_RETURN_RESTATED)
            fields_of_record(&coder, (struct trace_record *)record);
    }
    size_t wanted = commit(&coder, encoder, tag);
    if (ends_launch && !wanted)
        encoder->open_launch->geometry = record->enqueue.geometry;
    return wanted;
}

size_t encode_short_set(struct encoder *encoder, const struct encode_set *entry)
{
    size_t wanted = switch_actor(encoder, entry->actor);
    if (wanted)
        return wanted;
    struct coder coder;
    if (!begin(&coder, encoder, entry->ns))
        return chunk_size_for(coder.needed);
    put(&coder, entry->function);
    fields_of_short_set(&coder, (uint32_t *)&entry->stack, (struct trace_set_arg *)&entry->set);
    if (entry->set.value.size)
        coder.at = mempcpy(coder.at, entry->set.value.data, sizeof(uint64_t));
    else
        *coder.at++ = (uint8_t)entry->set.size;
    encoder->cursor[0] = FORMAT_SHORT_SET;
    encoder->cursor[1] = (uint8_t)(coder.at - encoder->cursor - 2);
    seal(encoder, coder.at);
    return 0;
}

void encode_set_done(struct encoder *encoder)
{
    put_lone_tag(encoder, FORMAT_SET_SUCCEEDED);
}

void encode_short_set_done(struct encoder *encoder, const struct trace_set_arg *set)
{
    if (set->size == sizeof(uint64_t)) {
        encode_set_done(encoder);
        return;
    }
    *encoder->cursor = (uint8_t)(FORMAT_SET_SUCCEEDED + set->size);
    copy_value(encoder->cursor + 1, set->value);
    seal(encoder, encoder->cursor + 1 + set->size);
}

size_t encode_function(struct encoder *encoder, uint32_t number, const char *name)
{
    struct coder coder;
    if (begin(&coder, encoder, encoder->history.time_ns))
        fields_of_function(&coder, &number, &(struct trace_bytes){name, strlen(name)});
    return commit(&coder, encoder, FORMAT_FUNCTION);
}

size_t encode_module(struct encoder *encoder, const struct catalogue_module *module)
{
    struct coder coder;
    if (begin(&coder, encoder, encoder->history.time_ns))
        fields_of_module(&coder, (struct catalogue_module *)module);
    return commit(&coder, encoder, FORMAT_MODULE);
}

size_t encode_stack(struct encoder *encoder, const struct catalogue_stack *stack)
{
    struct coder coder;
    if (begin(&coder, encoder, encoder->history.time_ns))
        fields_of_stack(&coder, (struct catalogue_stack *)stack);
    return commit(&coder, encoder, FORMAT_STACK);
}

size_t encode_attachment(struct encoder *encoder, struct trace_bytes bytes)
{
    struct coder coder;
    if (bytes.size > FORMAT_MAX_RECORD || !begin(&coder, encoder, encoder->history.time_ns))
        return chunk_size_for(FIXED_FIELDS_SIZE + bytes.size);
    if (reserve(&coder, bytes.size, FORMAT_MAX_RECORD, 1))
        coder.at = mempcpy(coder.at, bytes.data, bytes.size);
    return commit(&coder, encoder, FORMAT_ATTACHMENT);
}
