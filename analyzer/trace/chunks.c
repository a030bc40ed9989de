#include "trace/chunks.h"

#include "base/table.h"

#include <clrace/checksum.h>
#include <clrace/records.h>
#include <inttypes.h>
#include <unistd.h>

enum { MAX_CHUNKS = 1 << 21 };

struct chunk_run {
    uint64_t stream;
    struct chunk *first, *last;
    UT_hash_handle hh;
};

static struct chunk_run *find_run(const struct chunk_index *index, uint64_t stream)
{
    struct chunk_run *run;
    TABLE_FIND(index->runs, &stream, run);
    return run;
}

static bool add_chunk(struct chunk_index *index, struct source *source, const struct chunk *found)
{
    if (index->count++ == MAX_CHUNKS)
        return source_damaged(source, "it has more than %d chunks", MAX_CHUNKS);
    struct chunk *chunk = alloc_copy(found, sizeof *found);
    struct chunk_run *run = find_run(index, chunk->header.stream);
    index->latest_start_ns = chunk->header.start_ns;
    if (run) {
        run->last = run->last->next = chunk;
        return true;
    }
    run = NEW(struct chunk_run);
    *run = (struct chunk_run){.stream = chunk->header.stream, .first = chunk, .last = chunk};
    TABLE_ADD(index->runs, stream, run);
    if (run->stream == FORMAT_CATALOGUE)
        index->catalogue = chunk;
    else if (run->stream == FORMAT_ATTACHMENTS)
        index->attachments = chunk;
    else
        ARRAY_PUSH(&index->streams, chunk);
    return true;
}

static bool has_valid_size(const struct format_chunk *chunk)
{
    return chunk->size && chunk->size % FORMAT_ALIGNMENT == 0 &&
           chunk->size <= 2 * FORMAT_MAX_RECORD;
}

static bool lacks_chunk(struct source *source, uint64_t offset)
{
    return source_damaged(source, "there is no valid chunk at byte %" PRIu64, offset);
}

/* In format 1 a process that dies while it prepares a chunk leaves zeros there. */
static uint64_t skip_unused_block(const struct source *source, uint64_t offset)
{
    offset += FORMAT_ALIGNMENT;
    off_t data = lseek(source->file, (off_t)offset, SEEK_DATA);
    return data < 0 ? source->size : (uint64_t)data / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
}

/* Gives the start of the chunk before the first unused block, or else of the last chunk. */
static uint64_t scan_format_1(struct chunk_index *index, struct source *source, uint64_t offset)
{
    enum { HEADER_SIZE = offsetof(struct format_chunk, check) };
    uint64_t sound_until_ns = TRACE_NEVER;
    while (offset < source->size) {
        struct chunk chunk = {.offset = offset, .first = offset + HEADER_SIZE};
        if (source_read(source, &chunk.header, sizeof chunk.header, offset) < HEADER_SIZE)
            break;
        uint64_t first_bytes = chunk.header.check;
        if (!chunk.header.magic && !first_bytes) {
            if (sound_until_ns == TRACE_NEVER)
                sound_until_ns = index->latest_start_ns;
            offset = skip_unused_block(source, offset);
            continue;
        }
        if (chunk.header.magic != FORMAT_CHUNK_MAGIC || !has_valid_size(&chunk.header)) {
            lacks_chunk(source, offset);
            break;
        }
        offset += chunk.header.size;
        chunk.end = offset < source->size ? offset : source->size;
        chunk.is_empty = (uint8_t)first_bytes == FORMAT_END;
        if (!add_chunk(index, source, &chunk))
            break;
    }
    return sound_until_ns == TRACE_NEVER ? index->latest_start_ns : sound_until_ns;
}

/* Reads the header of the chunk that follows the last; chunks lie end to end. */
static bool read_next(struct chunk_index *index, struct source *source,
                      const struct format_header *header, struct chunk *chunk)
{
    uint64_t offset = index->end ? index->end : header->first_chunk,
             first = offset + sizeof chunk->header;
    if (offset >= header->size)
        return false;
    *chunk = (struct chunk){.offset = offset, .first = first, .end = first, .is_empty = true};
    if (source_read(source, &chunk->header, sizeof chunk->header, offset) < sizeof chunk->header ||
        chunk->header.check != checksum_of_chunk(header, &chunk->header, offset) ||
        !has_valid_size(&chunk->header))
        return lacks_chunk(source, offset);
    chunk->sum = chunk->header.check;
    chunk->end_ns = chunk->header.start_ns;
    index->end = offset + chunk->header.size;
    return true;
}

static bool extend(struct chunk_index *index, struct source *source, struct chunk *chunk)
{
    if (!chunk_take_sealed(chunk, source)) {
        index->horizon_ns = source->is_growing ? chunk->end_ns : chunk->header.start_ns;
        return source_damaged(source, "the chunk at byte %" PRIu64 " does not match its checksum",
                              chunk->offset);
    }
    if (chunk->end_ns > index->latest_ns && chunk->header.stream != FORMAT_CATALOGUE)
        index->latest_ns = chunk->end_ns;
    return true;
}

/* No chunk is used after one that is damaged. */
static void scan(struct chunk_index *index, struct source *source,
                 const struct format_header *header)
{
    for (struct chunk chunk; read_next(index, source, header, &chunk);)
        if (!extend(index, source, &chunk) || !add_chunk(index, source, &chunk))
            return;
}

void chunks_find_new(struct chunk_index *index, struct source *source,
                     const struct format_header *header)
{
    for (struct chunk chunk; !source->damage && read_next(index, source, header, &chunk);)
        add_chunk(index, source, &chunk);
}

static bool is_closed(const struct chunk *chunk)
{
    return chunk->is_continued || chunk->is_last;
}

static void extend_run(struct chunk_index *index, struct source *source,
                       const struct chunk_run *run)
{
    for (struct chunk *chunk = run ? run->first : NULL; chunk; chunk = chunk->next)
        if (!is_closed(chunk) && (!extend(index, source, chunk) || !is_closed(chunk)))
            return;
}

void chunks_extend_threads(struct chunk_index *index, struct source *source)
{
    for (const struct chunk_run *run = index->runs; run; run = run->hh.next)
        if (run->stream != FORMAT_CATALOGUE)
            extend_run(index, source, run);
}

void chunks_extend_catalogue(struct chunk_index *index, struct source *source)
{
    extend_run(index, source, find_run(index, FORMAT_CATALOGUE));
}

uint64_t chunks_sweep(struct chunk_index *index,
                      void (*forget)(void *context, uint64_t offset, uint64_t size), void *context)
{
    uint64_t unread_size = 0;
    struct chunk_run *run, *next_run;
    HASH_ITER (hh, index->runs, run, next_run) {
        for (struct chunk *chunk;
             (chunk = run->first) && chunk->use == CHUNK_READ && is_closed(chunk);) {
            forget(context, chunk->offset, chunk->header.size);
            run->first = chunk->next;
            index->count--;
            free(chunk);
        }
        for (const struct chunk *chunk = run->first; chunk; chunk = chunk->next)
            unread_size += chunk->use == CHUNK_UNREAD ? chunk->header.size : 0;
        if (run->stream == FORMAT_CATALOGUE)
            index->catalogue = run->first;
        if (!run->first) {
            HASH_DEL(index->runs, run);
            free(run);
        }
    }
    return unread_size;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_first_time(const void *left, const void *right)
{
    const struct chunk *a = *(const struct chunk *const *)left;
    const struct chunk *b = *(const struct chunk *const *)right;
    int order = compare(a->header.start_ns, b->header.start_ns);
    return order ? order : compare(a->header.stream, b->header.stream);
}

void chunks_sort_streams(struct chunk_index *index, size_t begun)
{
    index->streams.count -= begun;
    if (!index->streams.count)
        return;
    memmove(index->streams.items, index->streams.items + begun,
            index->streams.count * sizeof(struct chunk *));
    qsort(index->streams.items, index->streams.count, sizeof(struct chunk *), by_first_time);
}

/* A thread's stream that breaks off shows when it is read. These losses would not. */
static bool has_hidden_loss(const struct chunk_index *index, const struct format_header *header)
{
    size_t begun_count = 0;
    for (const struct chunk_run *run = index->runs; run; run = run->hh.next)
        begun_count += run->first->header.sequence == 0 && run->stream != FORMAT_ATTACHMENTS;
    const struct chunk_run *catalogue = find_run(index, FORMAT_CATALOGUE);
    return begun_count < header->stream_count || (catalogue && catalogue->last->is_continued);
}

void chunks_index(struct chunk_index *index, struct source *source,
                  const struct format_header *header)
{
    if (source->size < header->size && header->size > header->first_chunk)
        source_damaged(source, "it is cut short, at %" PRIu64 " of %" PRIu64 " bytes", source->size,
                       header->size);
    uint64_t sound_until_ns;
    if (header->version == 1) {
        sound_until_ns = scan_format_1(index, source, header->first_chunk);
    } else {
        scan(index, source, header);
        sound_until_ns = index->latest_start_ns;
        if (source->size > header->reach)
            source_damaged(source, "it has %" PRIu64 " bytes too many",
                           source->size - header->reach);
    }
    if (index->horizon_ns != TRACE_NEVER || !has_hidden_loss(index, header))
        return;
    /* Chunks are handed out in order of time, so those that are lost began after that. */
    source_damaged(source, "the first records of a thread are missing");
    index->horizon_ns = sound_until_ns + 1;
}

static void free_run(struct chunk_run *run)
{
    for (struct chunk *chunk = run->first, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    free(run);
}

void chunks_free(struct chunk_index *index)
{
    TABLE_CLEAR(index->runs, free_run);
    ARRAY_FREE(&index->streams);
}
