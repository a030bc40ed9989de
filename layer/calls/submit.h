/* The one way to submit a command. A handler describes it, and gives the parameters that come
 * before the wait list:
 *
 *     ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
 *     enqueue_add_buffer(&call, WRITES, buffer, offset, size);
 *     return SUBMIT(clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset, size);
 */
#ifndef CLRACE_CALLS_SUBMIT_H
#define CLRACE_CALLS_SUBMIT_H

#include "calls/enqueue.h"

/* Up to 11 operands, the wait list, the event and errcode_ret. */
enum { SUBMIT_MOST_WORDS = 15 };

/* Enters the call, passes it to the driver and records the outcome. Gives the driver's result. */
uint64_t submit(struct call *call, uint64_t words[SUBMIT_MOST_WORDS], size_t operand_count);

/* `name` is any function with the right prototype, against which the operands are checked. */
#define SUBMIT(name, ...) \
    ((void)sizeof name(__VA_ARGS__, 0, NULL, NULL), (cl_int)SUBMIT_OPERANDS(__VA_ARGS__))
/* For a function that returns a pointer. call_errcode must have been called. */
#define SUBMIT_MAP(name, ...) \
    ((void)sizeof name(__VA_ARGS__, 0, NULL, NULL, NULL), (void *)SUBMIT_OPERANDS(__VA_ARGS__))

#define SUBMIT_OPERANDS(...)                                                  \
    submit(&call, SUBMIT_WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), \
           SUBMIT_COUNT(__VA_ARGS__, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))
#define SUBMIT_WORDS(a, b, c, d, e, f, g, h, i, j, k, ...)                                     \
    ((uint64_t[SUBMIT_MOST_WORDS]){(uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d), \
                                   (uint64_t)(e), (uint64_t)(f), (uint64_t)(g), (uint64_t)(h), \
                                   (uint64_t)(i), (uint64_t)(j), (uint64_t)(k)})
#define SUBMIT_COUNT(a, b, c, d, e, f, g, h, i, j, k, count, ...) count

#endif
