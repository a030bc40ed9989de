/* Turns records into the bytes of a chunk. It knows nothing of files. */
#ifndef CLRACE_FORMAT_ENCODE_H
#define CLRACE_FORMAT_ENCODE_H

#include <clrace/catalogue.h>
#include <clrace/format.h>

/* One stream. Give it `stream` and `thread`, and leave the rest zero. */
struct encoder {
    uint8_t *cursor, *limit;
    uint8_t *short_set; /* the latest */
    struct format_history history;
    uint32_t stream, thread, chunk_count;
};

/* Moves on to `size` bytes of zeros, whose first record is not earlier than `start_ns`. The chunk
 * before must still be writable. */
void encode_chunk(struct encoder *encoder, void *zeros, size_t size, uint64_t start_ns);

/* Each of these appends a record and gives 0, or else appends nothing and gives the size of the
 * chunk to try again in; ENCODE_TOO_LARGE if the record passes a limit of the format. A record's
 * tag is written last, so a process that dies at any point leaves only whole records. */
#define ENCODE_TOO_LARGE SIZE_MAX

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
    enum { LONGEST_VALUE = 64 }; /* so that the record's size takes one byte */
    return set->form == TRACE_ARG_VALUE && set->size <= LONGEST_VALUE &&
           set->value.size == (set->size == sizeof(uint64_t) ? set->size : 0);
}

/* The entry of such a set, if it did not overlap. */
size_t encode_short_set(struct encoder *encoder, const struct encode_set *entry);
/* In place of encode_return, if it succeeded and no time has passed. It needs no room. */
void encode_short_set_done(struct encoder *encoder, const struct trace_set_arg *set);

size_t encode_function(struct encoder *encoder, uint32_t number, const char *name);
size_t encode_module(struct encoder *encoder, const struct catalogue_module *module);
size_t encode_stack(struct encoder *encoder, const struct catalogue_stack *stack);

#endif
