/* Writes a real trace file from records, with no driver. Any failure aborts with a message.
 *
 *     struct trace_writer *writer = writer_open(path);
 *     writer_add(writer, &(struct trace_record){.kind = TRACE_FINISH, .function = "clFinish",
 *                .actor = 1, .thread = 100, .entry_ns = 10, .return_ns = 20, .queue = 0x1000});
 *     writer_close(writer);
 */
#ifndef CLRACE_TESTS_WRITER_H
#define CLRACE_TESTS_WRITER_H

#include <clrace/catalogue.h>
#include <clrace/format.h>
#include <string.h>

struct trace_writer;

struct trace_writer *writer_open(const char *path);
void writer_close(struct trace_writer *writer);

/* Change it at will before writer_close. It starts as that of a process that exited, with host
 * hooks, one active thread and no rank. */
struct format_header *writer_header(struct trace_writer *writer);

/* Adds a whole call, callback or note. Actors may come in any order, but the file is smallest when
 * each actor's records come in order of entry. `return_ns` is TRACE_NEVER for a call that does not
 * return, and counts as `entry_ns` if it is less. An actor's calls must not overlap. A set with a
 * `latest_ns` is written without a time, and succeeds at once or never. */
void writer_add(struct trace_writer *writer, const struct trace_record *record);

/* A stack's addresses are looked up in the modules added before it. */
void writer_add_module(struct trace_writer *writer, const struct catalogue_module *module);
void writer_add_stack(struct trace_writer *writer, const struct catalogue_stack *stack);

static inline struct trace_bytes writer_text(const char *text)
{
    return (struct trace_bytes){text, strlen(text)};
}

#endif
