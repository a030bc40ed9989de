/* What the reader's tests share. */
#ifndef CLRACE_TESTS_READING_H
#define CLRACE_TESTS_READING_H

#include "samples.h"
#include "trace/trace.h"
#include "unit.h"

/* A file in memory, which is the same on each call and goes with the process. */
const char *scratch_path(void);
size_t scratch_size(void);
void scratch_read(void *bytes, size_t size, uint64_t offset);
void scratch_patch(const void *bytes, size_t size, uint64_t offset);
void scratch_truncate(size_t size);
void scratch_copy(const char *path);

/* Fails the test if the file is refused. */
struct trace *open_trace(const char *path);

struct reading {
    size_t entries, returns;
    uint64_t last_ns;
    enum trace_ending ending;
    char damage[200];
};

/* Reads the scratch file to its end, checking that the steps are in order and describing each. */
struct reading read_scratch(void);

void add_finish(struct trace_writer *writer, uint32_t actor, uint64_t entry_ns, uint64_t return_ns);
/* Three threads take turns, and the third begins late. Entries are 10 ns apart. */
void write_turns(uint32_t calls);

#endif
