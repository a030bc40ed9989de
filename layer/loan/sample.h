/* Checksums of host memory, read through the kernel so that memory that is gone cannot fault. */
#ifndef CLRACE_LOAN_SAMPLE_H
#define CLRACE_LOAN_SAMPLE_H

#include <clrace/records.h>
#include <sys/uio.h>

enum { SAMPLE_SPANS = 16, SPAN_BYTES = 1024, SPAN_ROWS = 16 };

/* `size` bytes that lie in rows and slices. */
struct area {
    uint64_t start, size;
    uint64_t row_size, rows, row_pitch, slice_pitch;
};

struct sample {
    uint32_t hashes[SAMPLE_SPANS];
};

/* Too large for a small stack. */
struct sample_room {
    char bytes[SAMPLE_SPANS * SPAN_BYTES];
    struct iovec pieces[SAMPLE_SPANS * (SPAN_ROWS + 1)];
};

/* False if it is empty, or passes the end of the address space. */
bool area_make(struct area *area, uint64_t base, const struct trace_region *region);
uint64_t area_end(const struct area *area);

/* False if some of it cannot be read. */
bool sample_take(struct sample *sample, const struct area *area, struct sample_room *room);
/* If the memory has changed or is gone, says how and where in `note`. */
bool sample_differs(const struct sample *sample, const struct area *area, struct sample_room *room,
                    struct trace_loan *note);

#endif
