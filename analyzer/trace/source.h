/* What all readers of one trace share: the file, a budget of memory, and the first fault. */
#ifndef CLRACE_TRACE_SOURCE_H
#define CLRACE_TRACE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SOURCE_MEMORY_LIMIT = 512 << 20 };

struct source {
    int file;
    uint32_t version;
    bool is_growing; /* more may be written, and will be read */
    uint64_t size;
    uint64_t bytes_read;
    size_t memory_held;
    char *damage;
};

/* Keeps the first fault. Gives false, for the caller to pass on. */
__attribute__((format(printf, 2, 3))) bool source_damaged(struct source *source, const char *format,
                                                          ...);

/* Gives how many bytes there were. */
size_t source_read(struct source *source, void *bytes, size_t size, uint64_t offset);

/* Counts memory against the limit, or reports that it would be passed. */
bool source_claim(struct source *source, size_t size);
void source_return(struct source *source, size_t size);

/* Zeroed memory that is counted against the limit and freed all at once. A zeroed allotment is
 * empty. */
struct allotment {
    struct allotment_block *blocks;
};

/* NULL past the limit. */
void *allotment_take(struct allotment *allotment, struct source *source, size_t size);
void allotment_empty(struct allotment *allotment, struct source *source);

#endif
