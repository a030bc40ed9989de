/* Keeps up with a trace that is still being written: finds its new records, says up to which time
 * none is missing, frees what has been read, and holds the process back when it is far ahead. */
#ifndef CLRACE_TRACE_TAIL_H
#define CLRACE_TRACE_TAIL_H

#include "trace/catalogue.h"
#include "trace/chunks.h"

#include <glib.h>
#include <stdatomic.h>

/* What the traces of one run share. It starts zeroed. */
struct tailed_run {
    atomic_bool has_ended; /* what is on file then is all there will be */
    GMutex lock;
    GCond ending;
    atomic_uint tails;
    _Atomic uint64_t spared; /* bytes that have been read, and might have been freed */
};

void tailed_run_end(struct tailed_run *run);
/* Sleeps until that time of g_get_monotonic_time, unless the run ends first. */
void tailed_run_await(struct tailed_run *run, int64_t until_us);

struct tail_options {
    bool frees;       /* gives the disk space of what has been read back */
    unsigned poll_ms; /* TAIL_POLL_MS, unless it is the idle reader that writes */
    struct tailed_run *run;
};

/* Why the reader looks again. */
enum tail_need {
    TAIL_MORE,     /* it has read all that it may */
    TAIL_SURE_END, /* it awaits something that no held thread can delay */
    TAIL_ANY_END,  /* it awaits something that may need the process to go on */
};

enum { TAIL_POLL_MS = 50, TAIL_LAG_POLLS = 20 };

struct tail {
    struct tail_options options;
    struct source *source;
    struct format_header *header;
    struct chunk_index *index;
    struct catalogue *catalogue;
    uint64_t polls;
    int64_t polled_us;
    uint64_t polled_bytes; /* that had been read by then */
    uint64_t pace;         /* the bytes that it reads in the time that it may be behind; or 0 */
    uint64_t latest_ns[TAIL_LAG_POLLS + 1]; /* a time that had come, at each recent poll */
    uint64_t safe_ns;                       /* TRACE_NEVER once the trace has ended */
    uint64_t allowance, concession;         /* for the brake */
    uint64_t polls_since_stop;
    bool has_freed;
    bool is_awaited; /* the process waits for the reader to pass its captures */
};

/* Waits a moment and looks at the file again. At its end, the source ceases to be growing. */
void tail_poll(struct tail *tail, enum tail_need need);
/* Takes the brake off, and reads no more. */
void tail_end(struct tail *tail);
/* Once all has been read: frees the rest, and the data file. */
void tail_discard(struct tail *tail, const char *data_path);
/* Whether the process has had to be let run on for a while, though the reader could not. */
bool tail_is_pressed(const struct tail *tail);

#endif
