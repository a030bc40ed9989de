#include "trace/source.h"

#include "base/alloc.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct allotment_block {
    struct allotment_block *next;
    size_t size;
    uint64_t words[];
};

/* What the allocator itself spends on a block. */
enum { BLOCK_OVERHEAD = 32 };

bool source_damaged(struct source *source, const char *format, ...)
{
    if (!source->damage) {
        va_list arguments;
        va_start(arguments, format);
        source->damage = alloc_vformat(format, arguments);
        va_end(arguments);
    }
    return false;
}

size_t source_read(struct source *source, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count =
            pread(source->file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            source_damaged(source, "it cannot be read: %s", strerror(errno));
        if (count <= 0)
            break;
        done += (size_t)count;
    }
    return done;
}

bool source_claim(struct source *source, size_t size)
{
    if (size > SOURCE_MEMORY_LIMIT - source->memory_held)
        return source_damaged(source, "reading it would take more than %d MiB of memory",
                              SOURCE_MEMORY_LIMIT >> 20);
    source->memory_held += size;
    return true;
}

void source_return(struct source *source, size_t size)
{
    source->memory_held -= size;
}

void *allotment_take(struct allotment *allotment, struct source *source, size_t size)
{
    size += sizeof(struct allotment_block);
    if (!source_claim(source, size + BLOCK_OVERHEAD))
        return NULL;
    struct allotment_block *block = alloc_zeroed(1, size);
    block->next = allotment->blocks;
    block->size = size;
    allotment->blocks = block;
    return block->words;
}

void allotment_empty(struct allotment *allotment, struct source *source)
{
    while (allotment->blocks) {
        struct allotment_block *block = allotment->blocks;
        allotment->blocks = block->next;
        source_return(source, block->size + BLOCK_OVERHEAD);
        free(block);
    }
}
