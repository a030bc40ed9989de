/* The checksums of trace format 2, for its writer and its reader. */
#ifndef CLRACE_CHECKSUM_H
#define CLRACE_CHECKSUM_H

#include <clrace/format.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A half and its complement, so that a seal which nothing matches still shows its own damage. */
static inline uint64_t checksum_doubled(uint32_t half)
{
    return (uint64_t)half << 32 | (uint32_t)~half;
}

/* The seal of `header` once the `size` bytes at `offset`, among its numbers, have become `value`.
 */
static inline uint64_t checksum_of_changed_header(const struct format_header *header, size_t offset,
                                                  uint64_t value, size_t size)
{
    char numbers[offsetof(struct format_header, host)];
    memcpy(numbers, header, sizeof numbers);
    memcpy(numbers + offset, &value, size);
    memset(numbers + offsetof(struct format_header, seals), 0, sizeof header->seals);
    uint64_t texts =
        XXH3_64bits((const char *)header + sizeof numbers, sizeof *header - sizeof numbers);
    return checksum_doubled((uint32_t)XXH3_64bits_withSeed(numbers, sizeof numbers, texts));
}

static inline uint64_t checksum_of_header(const struct format_header *header)
{
    return checksum_of_changed_header(header, 0, 0, 0);
}

/* Tells a trace from every other. */
static inline uint64_t checksum_identity(const struct format_header *header)
{
    return header->created_unix_ns ^ (uint64_t)header->pid << 40;
}

/* Ties a chunk's fixed fields to their place in their file. The sum of its records starts here. */
static inline uint64_t checksum_of_chunk(const struct format_header *header,
                                         const struct format_chunk *chunk, uint64_t offset)
{
    uint64_t place = checksum_identity(header) + offset;
    return XXH3_64bits_withSeed(chunk, offsetof(struct format_chunk, check), place);
}

static inline uint64_t checksum_add_record(uint64_t sum, const uint8_t *record, size_t size)
{
    return XXH3_64bits_withSeed(record, size, sum);
}

/* The seal of a chunk whose first `length` bytes have this sum. */
static inline uint64_t checksum_seal(uint64_t sum, size_t length)
{
    return sum << 32 | length;
}

static inline uint32_t checksum_sealed_length(uint64_t seal)
{
    return (uint32_t)seal;
}

#endif
