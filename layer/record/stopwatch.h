/* Nanoseconds since the first OpenCL call, on one scale for all threads. */
#ifndef CLRACE_RECORD_STOPWATCH_H
#define CLRACE_RECORD_STOPWATCH_H

#include <stdint.h>

/* Once, before any other function here. */
void stopwatch_start(void);

/* Read after every earlier instruction has finished, and so before any later store is seen. */
uint64_t stopwatch_now(void);
/* Cheaper, but it may be read some tens of nanoseconds early or late. */
uint64_t stopwatch_now_roughly(void);

#endif
