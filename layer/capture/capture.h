/* Above the level `fast`, chosen launches have what they may read copied into the data file. All
 * of these keep errno. */
#ifndef CLRACE_CAPTURE_CAPTURE_H
#define CLRACE_CAPTURE_CAPTURE_H

#include "objects/submission.h"

/* The functions that take a record are only for a process in which this is true. */
extern bool capture_is_on;

/* When a trace has been opened. */
void capture_start(void);
void capture_after_fork(void);

/* Lives on the caller's stack, and needs no initialising. */
struct capture_call {
    struct ticket *ticket;
    cl_command_queue queue; /* the ticket's */
    struct leftover *events;
};

/* Before the entry is on file; this sets trace_enqueue.capture, and does not call the driver. */
void capture_before_call(struct capture_call *call, struct trace_record *record);
void capture_before_submit(struct capture_call *call, const struct trace_record *record,
                           struct submission *submission);
void capture_after_call(struct capture_call *call, const struct trace_record *record);
/* Once the return is on file: holds the thread while the data file is far ahead of its analysis. */
void capture_await_analysis(const struct capture_call *call, const struct trace_record *record);

/* A program may free a block that a pending launch could reach and does not use, but its capture
 * reads all of them. Gives true if `free_block`, the driver's function of the other two,
 * will be called later instead. */
bool capture_postpones_free(void *free_block, cl_context context, void *block);
/* Whether a pending capture has yet to read one of these blocks. */
bool capture_reads_any(struct trace_words blocks);

#endif
