/* A remark on each enqueue that the driver refused, since programs often ignore the result. A
 * zeroed list is empty. */
#ifndef CLRACE_REPLAY_FAILURES_H
#define CLRACE_REPLAY_FAILURES_H

#include "rules/rules.h"

enum { FAILURES_MAX = 20 };

struct failed_enqueue {
    uint32_t stack;
    int32_t status;
    size_t remark; /* in the verdict */
};

struct failures {
    ARRAY(struct failed_enqueue) list;
    uint64_t unlisted;
};

/* Takes the current call. */
void failures_add(struct failures *failures, struct rules *rules);
void failures_finish(struct failures *failures, struct rules *rules);

#endif
