/* The trace file: its header, and the chunks that it grows by. It is opened anew for each, since
 * the program may close any descriptor or reuse its number. All of these keep errno. */
#ifndef CLRACE_RECORD_FILE_H
#define CLRACE_RECORD_FILE_H

#include "format/encode.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum file_state { FILE_ABSENT, FILE_GROWING, FILE_STOPPED };

extern _Atomic enum file_state file_state;

/* Prints the cause if it fails. */
bool file_create(bool has_host_hooks);
/* In the child of a fork: lets go of the parent's file. */
void file_abandon(void);
/* Of the trace that is open. */
uint64_t file_identity(void);
/* Before the process changes its user or its root. */
void file_hold(void);

/* Moves the stream on to a new chunk of about `size` bytes that the disk has room for. If not even
 * `least_size` can be had, it stops the trace at `time_ns` and gives false. */
bool file_grow(struct encoder *encoder, size_t size, size_t least_size, uint64_t time_ns);
/* Whether an analysis follows the trace as it grows. */
bool file_is_tailed(void);
/* For a thread that is_braked: waits until the analysis has caught up. The thread must have no
 * stamp that is not on file, and be in no call that the analysis would wait for. */
__attribute__((cold)) void file_await_analysis(void);
void file_count_unwatched_loan(void);
void file_count_unguarded(enum format_unguarded cause);
/* Changes the header's count of the program's threads that are alive and not waiting in a join. It
 * starts at 1, also in the child of a fork, and is kept before the trace is open. */
void file_count_threads(int change);

/* Nothing more is recorded. The first stop prints `cause`. */
void file_stop(enum format_stop stop, const char *cause, uint64_t time_ns);
/* A record of this time was left out after the stop, so the reader must end before it. */
void file_note_loss(uint64_t time_ns);

#endif
