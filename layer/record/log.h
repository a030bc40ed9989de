/* The memory that a thread records with. It is mapped when first needed and freed with the thread.
 */
#ifndef CLRACE_RECORD_LOG_H
#define CLRACE_RECORD_LOG_H

#include "format/encode.h"

/* A call and the callback inside it take one level each. Only the pages of those in use count. */
enum { LOG_LEVELS = 4096 };

struct log_stream {
    struct encoder encoder;
    size_t chunk_size, total_size;
    bool awaits_return;
};

/* Pages that their user maps, and that go with the log. */
struct log_table {
    void *pages;
    size_t size;
};

struct thread_log {
    struct log_table repeats, trails, sets;
    uint32_t levels_used;
    uint32_t destructor_rounds;
    struct log_level {
        struct log_stream stream;
        uint32_t callback_actor; /* for the callbacks of this depth */
    } levels[LOG_LEVELS];
    struct launch_habit launches[LAUNCH_HABITS]; /* of the outermost stream */
};

/* Once, before any other function here. A thread that has a log calls `end` as it ends. */
void log_start(void (*end)(void));
/* The calling thread's, or NULL without memory. */
struct thread_log *log_get(void);
/* Unmaps the calling thread's chunks, and forgets its streams and tables. The table of sets
 * stays mapped, as a fork may have come from within one. */
void log_clear(void);

#endif
