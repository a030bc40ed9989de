#include "trace/chunks.h"

#include <clrace/records.h>
#include <inttypes.h>
#include <unistd.h>

enum { MAX_CHUNKS = 1 << 21 };

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_stream_and_offset(const void *left, const void *right)
{
    const struct chunk *a = left, *b = right;
    int order = compare(a->header.stream, b->header.stream);
    return order ? order : compare(a->offset, b->offset);
}

static int by_first_time(const void *left, const void *right)
{
    const struct chunk *a = ((const struct chunk_run *)left)->items;
    const struct chunk *b = ((const struct chunk_run *)right)->items;
    int order = compare(a->header.start_ns, b->header.start_ns);
    return order ? order : compare(a->header.stream, b->header.stream);
}

/* A process that dies while it prepares a chunk leaves zeros there. */
static uint64_t skip_unused_block(const struct source *source, uint64_t offset)
{
    offset += FORMAT_ALIGNMENT;
    off_t data = lseek(source->file, (off_t)offset, SEEK_DATA);
    return data < 0 ? source->size : (uint64_t)data / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
}

static uint64_t last_start(const struct chunk_index *index)
{
    return index->chunks.count ? index->chunks.items[index->chunks.count - 1].header.start_ns : 0;
}

/* Sets `sound_until_ns` to the start of the chunk before the first unused block. */
static void scan(struct chunk_index *index, struct source *source, uint64_t offset,
                 uint64_t *sound_until_ns)
{
    while (offset < source->size) {
        struct {
            struct format_chunk header;
            uint64_t first_bytes;
        } start = {0};
        if (source_read(source, &start, sizeof start, offset) < sizeof start.header)
            return;
        uint64_t size = start.header.size;
        if (!start.header.magic && !start.first_bytes) {
            if (*sound_until_ns == TRACE_NEVER)
                *sound_until_ns = last_start(index);
            offset = skip_unused_block(source, offset);
            continue;
        }
        if (start.header.magic != FORMAT_CHUNK_MAGIC || !size || size % FORMAT_ALIGNMENT ||
            size > 2 * FORMAT_MAX_RECORD) {
            source_damaged(source, "there is no valid chunk at byte %" PRIu64, offset);
            return;
        }
        if (index->chunks.count == MAX_CHUNKS) {
            source_damaged(source, "it has more than %d chunks", MAX_CHUNKS);
            return;
        }
        bool is_empty = (uint8_t)start.first_bytes == FORMAT_END;
        ARRAY_PUSH(&index->chunks, (struct chunk){start.header, offset, is_empty});
        offset += size;
    }
}

static void group_into_streams(struct chunk_index *index)
{
    struct chunk *chunks = index->chunks.items;
    size_t count = index->chunks.count;
    qsort(chunks, count, sizeof *chunks, by_stream_and_offset);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && chunks[end].header.stream == chunks[first].header.stream)
            end++;
        struct chunk_run run = {&chunks[first], end - first};
        if (chunks[first].header.stream == FORMAT_CATALOGUE)
            index->catalogue = run;
        else
            ARRAY_PUSH(&index->streams, run);
    }
    if (index->streams.count)
        qsort(index->streams.items, index->streams.count, sizeof *index->streams.items,
              by_first_time);
}

void chunks_index(struct chunk_index *index, struct source *source,
                  const struct format_header *header)
{
    *index = (struct chunk_index){.horizon_ns = TRACE_NEVER};
    if (source->size < header->size)
        source_damaged(source, "it is cut short, at %" PRIu64 " of %" PRIu64 " bytes", source->size,
                       header->size);
    uint64_t sound_until_ns = TRACE_NEVER;
    scan(index, source, header->first_chunk, &sound_until_ns);
    if (sound_until_ns == TRACE_NEVER)
        sound_until_ns = last_start(index);
    if (index->chunks.count)
        group_into_streams(index);
    size_t begun_count = index->catalogue.count != 0;
    ARRAY_FOREACH (stream, &index->streams)
        begun_count += stream->items->header.sequence == 0;
    if (begun_count >= header->stream_count)
        return;
    /* Chunks are handed out in order of time, so a stream whose start is lost began after that. */
    source_damaged(source, "the first records of a thread are missing");
    index->horizon_ns = sound_until_ns + 1;
}

void chunks_free(struct chunk_index *index)
{
    ARRAY_FREE(&index->chunks);
    ARRAY_FREE(&index->streams);
}
