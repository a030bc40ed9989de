#include "trace/chunk.h"

#include "base/alloc.h"
#include "trace/decode.h"

#include <clrace/checksum.h>

static bool add_up(struct chunk *chunk, struct record_bytes rest)
{
    const uint8_t *record = NULL;
    uint64_t sum = chunk->sum, time_ns = chunk->end_ns;
    while (rest.at < rest.end) {
        record = rest.at;
        if (!decode_skip_record(&rest))
            return false;
        time_ns += decode_elapsed((struct record_bytes){record, rest.at});
        sum = checksum_add_record(sum, record, (size_t)(rest.at - record));
    }
    chunk->sum = sum;
    chunk->end_ns = time_ns;
    if (record) {
        chunk->is_empty = false;
        chunk->is_continued = *record == FORMAT_CONTINUED;
        chunk->is_last = *record == FORMAT_END;
    }
    return true;
}

static bool try_seal(struct chunk *chunk, struct source *source, uint64_t seal)
{
    struct chunk longer = *chunk;
    uint32_t length = checksum_sealed_length(seal);
    longer.end = chunk->offset + length;
    if (length > chunk->header.size || longer.end < chunk->end || longer.end > source->size)
        return false;
    size_t size = longer.end - chunk->end;
    uint8_t *bytes = alloc_resize(NULL, size + 1, 1);
    bool fits = source_read(source, bytes, size, chunk->end) == size &&
                add_up(&longer, (struct record_bytes){bytes, bytes + size}) &&
                checksum_seal(longer.sum, length) == seal;
    free(bytes);
    if (fits)
        *chunk = longer;
    return fits;
}

/* Nothing promises that a read sees a store of another process whole, so a seal that does not fit
 * is read again for as long as it changes. */
bool chunk_take_sealed(struct chunk *chunk, struct source *source)
{
    for (uint64_t seal = 0, refused = 0;; refused = seal) {
        source_read(source, &seal, sizeof seal,
                    chunk->offset + offsetof(struct format_chunk, seal));
        if (seal == refused)
            return false;
        if (try_seal(chunk, source, seal))
            return true;
    }
}
