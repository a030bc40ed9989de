/* A transfer whose host side has gaps. */
#ifndef ROWS_H
#define ROWS_H

#include "steps.h"

/* A non-blocking read from a new buffer. */
static inline void read_rows(cl_command_queue queue, void *to, size_t row, size_t rows, size_t pitch, cl_event after)
{
    CHECK(clEnqueueReadBufferRect(queue, case_buffer(SIZE), CL_FALSE, AT(0), AT(0), AT(row, rows, 1), 0, 0, pitch, 0, to,
                                  AFTER(after), NULL));
}

#endif
