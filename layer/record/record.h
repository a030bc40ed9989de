/* Writing to the trace. These functions keep errno, use no malloc and no pthread lock, are no
 * cancellation points, and do nothing while no trace is being written. */
#ifndef CLRACE_RECORD_RECORD_H
#define CLRACE_RECORD_RECORD_H

#include "format/encode.h"
#include "record/file.h"

#include <clrace/catalogue.h>
#include <clrace/format.h>
#include <clrace/records.h>

/* Creates the file that the options name, if any. */
void record_open(bool has_host_hooks);
/* In the child of a fork: leaves the parent's file alone, until record_open starts another. */
void record_after_fork(void);

/* Whether a trace is open and still has room. */
static inline bool record_is_on(void)
{
    return atomic_load_explicit(&file_state, memory_order_acquire) == FILE_GROWING;
}

/* Ends the trace here, because something that it should hold cannot be had. */
void record_give_up(const char *cause);

/* Each entry of a call or callback needs its return, innermost first. `function` is any number up
 * to FORMAT_MAX_FUNCTION that always goes with the same name, or 0 for none. */
void record_entry(const struct trace_record *record, uint32_t function);
/* `tag` says how much of the record has changed since its entry. */
void record_return(const struct trace_record *record, enum format_tag tag);
/* In place of those two, under the conditions of encode.h. The first gives the second's stream. */
struct log_stream *record_short_set(const struct encode_set *entry, const char *function_name);
void record_short_set_done(struct log_stream *stream, const struct trace_set_arg *set);

/* Sets that read no clock, and have the time after the thread's latest. These are for a thread that
 * has a log and is in no other call or callback. They leave its `level` to the caller. */
void record_set_habit(uint8_t slot, const struct set_habit *habit);
bool record_takes_habitual_set(void);
/* A whole set that succeeded. `change` is its value XOR the slot's. */
void record_habitual_set(uint8_t slot, uint32_t change);
/* Or its entry, and then either its success or record_return. */
void record_habitual_entry(uint8_t slot, uint64_t change);
void record_habitual_success(void);

/* For such a thread too, while recording is on: the slot of a launch, or -1; and its entry. */
int record_find_launch(const struct launch_habit *launch);
void record_habitual_launch(uint8_t slot, uint64_t entry_ns);
/* If the launch succeeded with this geometry, which may be NULL, the second takes the place of
 * record_return. */
const struct trace_geometry *record_usual_geometry(void);
void record_usual_return(uint64_t return_ns);

/* Writes a note for the current actor, at any point, also in the middle of a call. The caller gives
 * kind, stack and payload; actor, thread and time are filled in. */
void record_note(struct trace_record *note);
/* Writes TRACE_THREAD_END, and ends the thread's streams. */
void record_end_thread(void);

/* A module must come before the stacks that pass through it, and a stack before its first use. */
void record_module(const struct catalogue_module *module);
void record_stack(const struct catalogue_stack *stack);

#endif
