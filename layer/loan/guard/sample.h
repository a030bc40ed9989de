/* Checksums of host memory, read through the kernel so that memory that is gone cannot fault. */
#ifndef CLRACE_LOAN_GUARD_SAMPLE_H
#define CLRACE_LOAN_GUARD_SAMPLE_H

#include "base/area.h"

#include <sys/uio.h>

enum { SAMPLE_SPANS = 16, SPAN_BYTES = 1024, SPAN_ROWS = 16 };

struct sample {
    uint32_t hashes[SAMPLE_SPANS];
};

/* Too large for a small stack. */
struct sample_room {
    char bytes[SAMPLE_SPANS * SPAN_BYTES];
    struct iovec pieces[SAMPLE_SPANS * (SPAN_ROWS + 1)];
};

/* False if some of it cannot be read. */
bool sample_take(struct sample *sample, const struct area *area, struct sample_room *room);
/* If the memory has changed or is gone, says how and where in `note`. */
bool sample_differs(const struct sample *sample, const struct area *area, struct sample_room *room,
                    struct trace_loan *note);

#endif
