/* A fuzzer's changes would all end at the checksums, so these are made to fit first. */
#include "target.h"
#include "trace/decode.h"

#include <clrace/capture.h>

static uint64_t seal_of(const struct format_chunk *chunk, size_t length)
{
    const uint8_t *start = (const uint8_t *)chunk, *sealed = start + sizeof *chunk;
    uint64_t sum = chunk->check;
    for (struct record_bytes rest = {sealed, start + length};
         rest.at < rest.end && decode_skip_record(&rest); sealed = rest.at)
        sum = checksum_add_record(sum, sealed, (size_t)(rest.at - sealed));
    return checksum_seal(sum, (size_t)(sealed - start));
}

void reseal_trace(void *bytes, size_t size)
{
    struct format_header *header = bytes;
    if (size < sizeof *header || header->version < 2)
        return;
    header->seals[0] = header->seals[1] = checksum_of_header(header);
    for (size_t at = sizeof *header; at + sizeof(struct format_chunk) <= size;) {
        struct format_chunk *chunk = (struct format_chunk *)((char *)bytes + at);
        size_t length = checksum_sealed_length(chunk->seal);
        chunk->check = checksum_of_chunk(header, chunk, at);
        chunk->seal = seal_of(chunk, length < size - at ? length : size - at);
        if (!chunk->size || chunk->size % FORMAT_ALIGNMENT || chunk->size > size)
            return;
        at += chunk->size;
    }
}

void reseal_data(void *bytes, size_t size)
{
    struct capture_file_header *header = bytes;
    if (size < CAPTURE_FIRST_OFFSET + sizeof(struct capture_head))
        return;
    struct capture_head *head = (struct capture_head *)((char *)bytes + CAPTURE_FIRST_OFFSET);
    header->identity = 0;
    head->planned = capture_key(0, CAPTURE_FIRST_OFFSET);
    if (CAPTURE_FIRST_OFFSET + capture_size(head->piece_count) > size)
        return;
    head->described = head->copied = capture_sum_of_description(head);
    if (head->settled)
        head->settled = capture_sum_of_contents(head);
}
