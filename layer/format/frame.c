#include "format/frame.h"

#include <clrace/checksum.h>

void frame_seal_header(struct format_header *header)
{
    header->seals[0] = header->seals[1] = checksum_of_header(header);
}

void frame_set(struct format_header *header, size_t offset, uint64_t value, size_t size)
{
    uint64_t seal = checksum_of_changed_header(header, offset, value, size);
    void *field = (char *)header + offset;
    __atomic_store_n(&header->seals[1], seal, __ATOMIC_RELEASE);
    if (size == sizeof(uint32_t))
        __atomic_store_n((uint32_t *)field, (uint32_t)value, __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint64_t *)field, value, __ATOMIC_RELEASE);
    __atomic_store_n(&header->seals[0], seal, __ATOMIC_RELEASE);
}

void frame_reserve(struct format_header *header, size_t size)
{
    if (header->reach < header->size + size)
        FRAME_SET(header, reach, header->size + size);
}

void frame_add_chunk(struct format_header *header, struct encoder *encoder, void *memory,
                     size_t size, uint64_t start_ns)
{
    struct format_chunk *chunk = memory;
    *chunk = (struct format_chunk){.magic = FORMAT_CHUNK_MAGIC,
                                   .stream = encoder->stream,
                                   .thread = encoder->thread,
                                   .sequence = encoder->chunk_count++,
                                   .size = size,
                                   .start_ns = start_ns};
    chunk->check = checksum_of_chunk(header, chunk, header->size);
    chunk->seal = checksum_seal(chunk->check, sizeof *chunk);
    FRAME_SET(header, size, header->size + size);
    if (chunk->sequence == 0 && chunk->stream != FORMAT_ATTACHMENTS)
        FRAME_SET(header, stream_count, header->stream_count + 1);
    encode_move_to(encoder, chunk);
}
