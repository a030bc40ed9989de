/* Turns the bytes of one record into checked C values. */
#ifndef CLRACE_TRACE_DECODE_H
#define CLRACE_TRACE_DECODE_H

#include "trace/source.h"

#include <clrace/catalogue.h>
#include <clrace/format.h>
#include <clrace/habits.h>

enum { DECODER_SCRATCH_WORDS = 96 };

/* A slot whose function is 0 is empty. */
struct decoder_habits {
    struct set_habit sets[SET_HABITS];
    struct launch_habit launches[LAUNCH_HABITS];
};

/* Holds the lists and strings of what was decoded since the last decoder_reset. */
struct decoder {
    struct source *source;
    struct format_history history;
    struct decoder_habits *habits;    /* NULL until the stream has one */
    struct launch_habit *open_launch; /* that of the latest entry, or NULL */
    size_t scratch_used;
    struct allotment overflow;
    uint64_t scratch[DECODER_SCRATCH_WORDS];
};

/* What follows a record's tag, size and time. */
struct record_bytes {
    const uint8_t *at, *end;
};

static inline void decoder_reset(struct decoder *decoder)
{
    decoder->scratch_used = 0;
    if (decoder->overflow.blocks)
        allotment_empty(&decoder->overflow, decoder->source);
}

void decoder_close(struct decoder *decoder);

/* Advances past one varint; false if it is cut off or too long. */
static inline bool decode_varint(struct record_bytes *bytes, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
        uint8_t byte = *bytes->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Advances past the record that the bytes begin with; false if it is cut off. */
static inline bool decode_skip_record(struct record_bytes *bytes)
{
    unsigned tag = *bytes->at++;
    uint64_t size = tag >= FORMAT_FIRST_BRIEF ? tag & FORMAT_LONGEST_BRIEF : 0;
    bool has_size = tag > FORMAT_CONTINUED && tag < FORMAT_FIRST_BRIEF;
    if ((has_size && !decode_varint(bytes, &size)) || size > (size_t)(bytes->end - bytes->at))
        return false;
    bytes->at += size;
    return true;
}

/* By how much the record that the bytes begin with moves the time; 0 if that is cut off. */
static inline uint64_t decode_elapsed(struct record_bytes bytes)
{
    unsigned tag = *bytes.at++;
    uint64_t size, elapsed_ns;
    if (tag <= FORMAT_CONTINUED || tag >= FORMAT_FIRST_BRIEF)
        return tag >= FORMAT_HABITUAL_SET;
    return decode_varint(&bytes, &size) && decode_varint(&bytes, &elapsed_ns) ? elapsed_ns : 0;
}

/* Each gives false if a field is missing or out of range. Strings come with a NUL after them. */
bool decode_actor(struct decoder *decoder, struct record_bytes bytes);
/* `record` is zero but for its kind. */
bool decode_entry(struct decoder *decoder, struct record_bytes bytes, struct trace_record *record,
                  uint32_t *function);
/* Fills in all that a set has but its function, actor and times. Its value has no NUL. */
bool decode_short_set(struct decoder *decoder, struct record_bytes bytes,
                      struct trace_record *record, uint32_t *function, bool is_done);
bool decode_set_habit(struct decoder *decoder, struct record_bytes bytes);
/* As decode_short_set. The value lasts until the next entry. */
bool decode_habitual_set(struct decoder *decoder, struct record_bytes bytes,
                         struct trace_record *record, uint32_t *function);
/* As decode_entry, for FORMAT_NEW_LAUNCH and FORMAT_HABITUAL_LAUNCH. */
bool decode_launch(struct decoder *decoder, struct record_bytes bytes, struct trace_record *record,
                   uint32_t *function, bool is_new);
/* If it fails, the record is still valid as that of a call that did not return. */
bool decode_return(struct decoder *decoder, struct record_bytes bytes, struct trace_record *record,
                   enum format_tag tag);
bool decode_function(struct decoder *decoder, struct record_bytes bytes, uint32_t *number,
                     struct trace_bytes *name);
bool decode_module(struct decoder *decoder, struct record_bytes bytes,
                   struct catalogue_module *module);
bool decode_stack(struct decoder *decoder, struct record_bytes bytes,
                  struct catalogue_stack *stack);

#endif
