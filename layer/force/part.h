/* What a call does that a step names. */
#ifndef CLRACE_FORCE_PART_H
#define CLRACE_FORCE_PART_H

#include "objects/order.h"
#include "objects/submission.h"

#include <clrace/naming.h>

struct force_part {
    struct forced_step *step;
    uint32_t role; /* an index in the step's calls, or FORCE_BUFFER */
    struct call_name name;
    uint64_t begin_ns;
    bool has_given_way; /* to the next occurrence, so it plays no further part */
    bool has_detour;
};

/* The role of the call that creates the buffer whose bytes are shown. */
enum { FORCE_BUFFER = 3 };

/* What any call may mean to a step, whether it is named or not. */
void part_follow(struct forced_step *step, const struct trace_record *record);

/* At the three points of force.h. */
void part_begin(struct force_part *part, bool is_command);
void part_submit(struct force_part *part, const struct trace_enqueue *enqueue,
                 struct submission *submission);
void part_end(const struct force_part *part, const struct trace_record *record,
              const struct submission *submission, struct order_call *order);

#endif
