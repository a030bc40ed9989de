/* The primitives that write fields, and the frame and seal around them. The field lists serve the
 * decoder too, so they take no const; these only read. */
#ifndef CLRACE_FORMAT_CODER_H
#define CLRACE_FORMAT_CODER_H

#include "format/encoder.h"

#include <clrace/checksum.h>
#include <clrace/fields.h>
#include <string.h>

/* No record's fields take more than this, apart from its lists and byte strings. */
enum { FIXED_FIELDS_SIZE = 400, LONGEST_VARINT = 10 };

struct coder {
    uint8_t *at;
    size_t room, needed; /* once more is needed than there is room, long fields are skipped */
    /* Changed in place: a record that does not fit is tried again in a new chunk, without one. */
    struct format_history *history;
};

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

FIELDS put(struct coder *coder, uint64_t value)
{
    coder->at = put_varint(coder->at, value);
}

static inline __attribute__((always_inline)) bool reserve(struct coder *coder, size_t count,
                                                          size_t most, size_t item_size)
{
    coder->needed += count <= most ? count * item_size : FORMAT_MAX_RECORD;
    return coder->needed <= coder->room && count <= most;
}

static inline bool since_format_2(const struct coder *coder)
{
    (void)coder;
    return true;
}

FIELDS field_word(struct coder *coder, uint64_t *value)
{
    put(coder, *value);
}

FIELDS field_at_most(struct coder *coder, uint32_t *value, uint32_t most)
{
    (void)most;
    put(coder, *value);
}

FIELDS field_signed(struct coder *coder, int32_t *value)
{
    put(coder, (uint32_t)*value << 1 ^ (*value < 0 ? UINT32_MAX : 0));
}

FIELDS field_flag(struct coder *coder, bool *value)
{
    *coder->at++ = *value;
}

FIELDS field_kernel(struct coder *coder, uint64_t *handle)
{
    put(coder, *handle ^ coder->history->kernel);
    coder->history->kernel = *handle;
}

FIELDS field_queue(struct coder *coder, uint64_t *handle)
{
    put(coder, *handle ^ coder->history->queue);
    coder->history->queue = *handle;
}

/* Most kernel arguments have one of two sizes, which need no call. */
static inline void copy_value(uint8_t *to, struct trace_bytes value)
{
    if (value.size == 8)
        memcpy(to, value.data, 8);
    else if (value.size == 4)
        memcpy(to, value.data, 4);
    else
        memcpy(to, value.data, value.size);
}

FIELDS field_bytes(struct coder *coder, struct trace_bytes *bytes)
{
    size_t size = bytes->size;
    put(coder, size);
    if (!size || !reserve(coder, size, FORMAT_MAX_RECORD, 1))
        return;
    copy_value(coder->at, *bytes);
    coder->at += size;
}

FIELDS field_implied(struct coder *coder, uint64_t *value, uint64_t implied)
{
    (void)coder, (void)value, (void)implied;
}

FIELDS field_list(struct coder *coder, void *pointer, size_t *count, size_t item_size,
                  struct field_items *items)
{
    put(coder, *count);
    memcpy(&items->next, pointer, sizeof items->next);
    /* A varint is at most a quarter longer than its number. */
    size_t encoded_size = item_size + item_size / 4;
    items->count = *count && reserve(coder, *count, FORMAT_MAX_ITEMS, encoded_size) ? *count : 0;
}

static inline __attribute__((always_inline)) bool begin(struct coder *coder,
                                                        struct encoder *encoder, uint64_t time_ns)
{
    coder->room = (size_t)(encoder->limit - encoder->cursor);
    coder->needed = FIXED_FIELDS_SIZE;
    if (coder->needed > coder->room)
        return false;
    coder->at = encoder->cursor + 2;
    coder->history = &encoder->history;
    put(coder, time_ns - encoder->history.time_ns);
    encoder->history.time_ns = time_ns;
    return true;
}

static inline size_t chunk_size_for(size_t needed)
{
    if (needed > FORMAT_MAX_RECORD)
        return ENCODE_TOO_LARGE;
    /* The second share of fixed fields is for the record that names the actor. */
    return sizeof(struct format_chunk) + needed + FIXED_FIELDS_SIZE;
}

/* The fields were written on the guess that their size takes one byte. */
static __attribute__((noinline, unused)) uint8_t *widen_size(uint8_t *record, size_t size)
{
    uint8_t varint[LONGEST_VARINT];
    size_t width = (size_t)(put_varint(varint, size) - varint);
    memmove(record + 1 + width, record + 2, size);
    memcpy(record + 1, varint, width);
    return record + 1 + width + size;
}

/* Takes in the record at the cursor, of which `bytes` may be a copy. */
static inline __attribute__((always_inline)) void seal_bytes(struct encoder *encoder,
                                                             const void *bytes, size_t size)
{
    struct format_chunk *chunk = encoder->chunk;
    uint64_t sum = encoder->sum = checksum_add_record(encoder->sum, bytes, size);
    uint8_t *end = encoder->cursor += size;
    __atomic_store_n(&chunk->seal, checksum_seal(sum, (size_t)(end - (uint8_t *)chunk)),
                     __ATOMIC_RELEASE);
}

static inline __attribute__((always_inline)) void seal(struct encoder *encoder, const uint8_t *end)
{
    seal_bytes(encoder, encoder->cursor, (size_t)(end - encoder->cursor));
}

/* For a record that fits a word. Its checksum then need not wait to read it back. */
static inline __attribute__((always_inline)) void put_word(struct encoder *encoder, uint64_t record,
                                                           size_t size)
{
    memcpy(encoder->cursor, &record, sizeof record);
    seal_bytes(encoder, &record, size);
}

static inline __attribute__((always_inline)) size_t commit(struct coder *coder,
                                                           struct encoder *encoder, unsigned tag)
{
    if (coder->needed > coder->room || coder->needed > FORMAT_MAX_RECORD)
        return chunk_size_for(coder->needed);
    uint8_t *record = encoder->cursor;
    size_t size = (size_t)(coder->at - record) - 2;
    record[0] = (uint8_t)tag;
    record[1] = (uint8_t)size;
    seal(encoder, size < 0x80 ? coder->at : widen_size(record, size));
    return 0;
}

static inline void put_lone_tag(struct encoder *encoder, enum format_tag tag)
{
    *encoder->cursor = (uint8_t)tag;
    seal(encoder, encoder->cursor + 1);
}

static __attribute__((cold, noinline, unused)) size_t encode_actor(struct encoder *encoder,
                                                                   uint32_t actor)
{
    struct coder coder;
    if (actor > FORMAT_MAX_ACTOR)
        return ENCODE_TOO_LARGE;
    if (!begin(&coder, encoder, encoder->history.time_ns))
        return chunk_size_for(coder.needed);
    put(&coder, actor);
    encoder->history.actor = actor;
    return commit(&coder, encoder, FORMAT_ACTOR);
}

static inline size_t switch_actor(struct encoder *encoder, uint32_t actor)
{
    return actor == encoder->history.actor ? 0 : encode_actor(encoder, actor);
}

#endif
