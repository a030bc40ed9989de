/* Turns records into the bytes of a chunk. It knows nothing of files. */
#ifndef CLRACE_FORMAT_ENCODE_H
#define CLRACE_FORMAT_ENCODE_H

#include <clrace/catalogue.h>
#include <clrace/format.h>

/* One stream. Give it `stream` and `thread`, and leave the rest zero. */
struct encoder {
    uint8_t *cursor, *limit;
    uint8_t *short_set; /* the last record, if it is a short set that has not returned */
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
size_t encode_function(struct encoder *encoder, uint32_t number, const char *name);
size_t encode_module(struct encoder *encoder, const struct catalogue_module *module);
size_t encode_stack(struct encoder *encoder, const struct catalogue_stack *stack);

#endif
