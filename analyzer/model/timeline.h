/* A line is a sequence whose steps are totally ordered: the calls of a thread, the commands of a
 * queue, or a chain of commands within an out-of-order queue. Lines are the axes of clocks.
 *
 * Positions are times, so they grow across all owners of a line. That makes reuse safe: a stale
 * position can only lie at or below the line's floor. */
#ifndef CLRACE_MODEL_TIMELINE_H
#define CLRACE_MODEL_TIMELINE_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* Older finished lines count as known to everyone, which can hide a warning but no error. */
enum { LINES_KEPT_FINISHED = 256 };

/* With this many lines, a new chain retires the oldest of its queue, which counts as a gap. */
enum { LINES_KEPT = 1 << 17 };

enum line_kind { LINE_HOST, LINE_QUEUE, LINE_CHAIN };

struct line {
    uint64_t floor; /* everyone is taken to know the steps up to here */
    uint64_t last;
    uint64_t completed; /* some thread has seen these complete */
    uint64_t ended;     /* ... or fail */
    uint64_t flushed;
    enum line_kind kind;
    struct queue *queue;   /* of a LINE_QUEUE, while it has unflushed commands */
    struct line *chains;   /* of a LINE_QUEUE: those not yet finished */
    struct line *lane;     /* of a LINE_CHAIN: the line that all its commands are also on, */
    uint64_t last_in_lane; /* and where the last of them lies there */
    struct line **list, *prev, *next;
};

struct stamp {
    struct line *line; /* NULL for nowhere */
    uint64_t at;
};

struct lines {
    ARRAY(struct line *) all;
    struct line *finished, *spare;
    size_t finished_count;
    uint64_t retired_unfinished;
};

static inline bool stamp_is_retired(struct stamp stamp)
{
    return !stamp.line || stamp.at <= stamp.line->floor;
}

/* The line of `previous`, no longer finished; or a new one if that is retired. */
struct line *lines_open(struct lines *lines, struct stamp previous, enum line_kind kind);

/* The step after `previous`. */
static inline struct stamp lines_advance(struct lines *lines, struct stamp previous,
                                         enum line_kind kind, uint64_t now)
{
    struct line *line = previous.line;
    if (stamp_is_retired(previous) || line->list)
        line = lines_open(lines, previous, kind);
    /* Host positions must stay equal to the times that the trace's own edges name. */
    bool may_repeat = kind == LINE_HOST && line->last > line->floor;
    line->last = now > line->last ? now : line->last + !may_repeat;
    return (struct stamp){line, line->last};
}

/* Gives the command at `place` a position after `previous` on a chain. */
struct stamp lines_extend_chain(struct lines *lines, struct stamp previous, struct stamp place);
void lines_note_completed(struct lines *lines, struct stamp stamp);
/* The line will most likely get no further step. */
void lines_finish(struct lines *lines, struct line *line);
void lines_retire(struct lines *lines, struct line *line);
void lines_free(struct lines *lines);

#endif
