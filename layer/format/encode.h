/* Turns records into the bytes of a chunk. It knows nothing of files. */
#ifndef CLRACE_FORMAT_ENCODE_H
#define CLRACE_FORMAT_ENCODE_H

#include "format/encoder.h"

#include <clrace/catalogue.h>

/* Goes on in a chunk that frame_add_chunk has made. */
void encode_move_to(struct encoder *encoder, struct format_chunk *chunk);
/* Says that the stream has no more records. It needs no room. */
void encode_end(struct encoder *encoder);

/* An entry or a note. `function` is a number from encode_function, or 0. */
size_t encode_entry(struct encoder *encoder, const struct trace_record *record, uint32_t function);
/* `tag` is one of the three FORMAT_RETURN tags. */
size_t encode_return(struct encoder *encoder, const struct trace_record *record,
                     enum format_tag tag);
struct encode_set {
    uint64_t ns;
    uint32_t actor, function, stack;
    struct trace_set_arg set;
};

/* A plain set whose value is held back unless it could be a handle. */
static inline bool encode_fits_short_set(const struct trace_set_arg *set)
{
    return set->form == TRACE_ARG_VALUE && set->size <= FORMAT_LONGEST_BRIEF &&
           set->value.size == (set->size == sizeof(uint64_t) ? set->size : 0);
}

/* The entry of such a set, if it did not overlap. */
size_t encode_short_set(struct encoder *encoder, const struct encode_set *entry);
/* In place of encode_return, if it succeeded and no time has passed. It needs no room. */
void encode_short_set_done(struct encoder *encoder, const struct trace_set_arg *set);
/* The same for a set whose entry has the value. */
void encode_set_done(struct encoder *encoder);

size_t encode_function(struct encoder *encoder, uint32_t number, const char *name);
size_t encode_module(struct encoder *encoder, const struct catalogue_module *module);
size_t encode_stack(struct encoder *encoder, const struct catalogue_stack *stack);
size_t encode_attachment(struct encoder *encoder, struct trace_bytes bytes);

#endif
