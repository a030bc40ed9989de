/* Reads a trace file as validated records, merged by time, in bounded memory. */
#ifndef CLRACE_TRACE_TRACE_H
#define CLRACE_TRACE_TRACE_H

#include "trace/capture.h"
#include "trace/frames.h"
#include "trace/step.h"
#include "trace/tail.h"

#include <clrace/format.h>
#include <clrace/level.h>
#include <clrace/records.h>

struct trace;

enum trace_ending {
    TRACE_EXITED,  /* the process ran its exit handlers */
    TRACE_KILLED,  /* a signal, _exit or exec: every completed call is still there */
    TRACE_CAPPED,  /* recording stopped at CLRACE_MAX_SIZE */
    TRACE_NO_ROOM, /* recording stopped because the file could not grow */
    TRACE_DAMAGED  /* the file was cut or changed; reading stopped before that */
};

struct trace_info {
    const char *path, *host, *program;
    const char *arguments;    /* joined by spaces; empty unless they were recorded */
    uint64_t run_id;          /* shared by the processes of one run */
    uint64_t created_unix_ns; /* 0 if unknown */
    uint32_t pid;
    int32_t rank; /* under MPI, else -1 */
    enum level level;
    /* Whether locks, threads and frees were seen: not so as an ICD layer alone. */
    bool has_host_hooks;
    uint32_t unwatched_loans;
    uint32_t unguarded[FORMAT_UNGUARDED_CAUSES];
    /* The program's own threads that were alive at the end and not waiting in a join. */
    uint32_t active_threads;
    /* Of a trace that is tailed: steps that came after later ones, and whether it has holes. */
    uint64_t late_steps;
    bool has_freed_records;
    /* These two are final once trace_next has returned false. */
    enum trace_ending ending;
    const char *damage; /* what was wrong, for TRACE_DAMAGED */
};

/* On failure gives NULL and, in `error`, one line with the cause for the caller to free. */
struct trace *trace_open(const char *path, char **error);
/* The same for a trace that is still being written. trace_next and trace_capture then wait for what
 * is to come, and the counts of trace_info are final only at the end. */
struct trace *trace_tail(const char *path, const struct tail_options *options, char **error);
/* `idle` is called again and again while they wait. */
void trace_call_when_idle(struct trace *trace, void (*idle)(void *context), void *context);
/* For `idle`: no step is to come before this time. 0 while it is trace_capture that waits. */
uint64_t trace_quiet_until(const struct trace *trace);
void trace_close(struct trace *trace);

/* Steps come in order of time. Where recording stopped early they end together for all threads, so
 * that no step is seen without the steps before it. */
bool trace_next(struct trace *trace, struct trace_step *step);

const struct trace_info *trace_info(const struct trace *trace);
/* The program's name, and what is recorded of its arguments if the user wants them. They may hold
 * secrets. The caller frees it. */
char *trace_command_line(const struct trace_info *info, bool with_arguments);
/* `id` is a trace_enqueue.capture. The result is valid until the next call. */
const struct capture *trace_capture(struct trace *trace, uint64_t id);
/* The data file is in this folder, and not beside the trace. */
void trace_set_data_folder(struct trace *trace, const char *folder);
/* Whether the trace, or any part of its data file that has been read, is damaged. */
bool trace_is_damaged(const struct trace *trace);
/* What attachment_add was last given, with a NUL after it; empty if nothing. */
struct trace_bytes trace_attachment(const struct trace *trace);
/* The share of the file that has been read, from 0 to 1. */
double trace_progress(const struct trace *trace);
/* Valid until trace_close. An unknown id gives an empty stack. */
const struct trace_stack *trace_stack(struct trace *trace, uint32_t id);
/* Whether an address lay in one module's static storage, which no allocator hands out twice, from
 * when the stack `since` was first seen until `until` was. Modules have no other times. */
bool trace_is_static(const struct trace *trace, uint64_t address, uint32_t since, uint32_t until);

#endif
