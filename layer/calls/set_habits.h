/* The sets that a thread keeps making on kernels that it owns (live/tenure.h): the same argument
 * from the same call site. To repeat one takes no lock, no clock and no stack. */
#ifndef CLRACE_CALLS_SET_HABITS_H
#define CLRACE_CALLS_SET_HABITS_H

#include "calls/functions.h"
#include "format/encode.h"
#include "objects/kernels.h"

struct known_set {
    _Alignas(64) uint64_t handle;
    const void *caller;
    const struct entrance *entrance;
    struct live_kernel *kernel;
    uint64_t tenure;
    struct value value; /* as the trace's slot has it */
    uint32_t stack;
    uint16_t index;
    uint8_t slot;
};

/* The habit that this set would repeat, if it may be dated back to the thread's latest stamp. */
struct known_set *set_habits_find(const struct trace_set_arg *set, const void *caller);

/* Before a set's stamp is taken. */
void set_habits_catch_up(void);
/* After a set that succeeded under a tenure. */
void set_habits_learn(const struct encode_set *entry, const struct entrance *entrance,
                      const void *caller, struct live_kernel *kernel, uint64_t tenure);

#endif
