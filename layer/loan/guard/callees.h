/* What an escort does with the code at a place: step through it, or let it run. */
#ifndef CLRACE_LOAN_GUARD_CALLEES_H
#define CLRACE_LOAN_GUARD_CALLEES_H

#include <stdint.h>

enum callee {
    CALLEE_LIBC,
    CALLEE_LINKER,
    CALLEE_LAYER,
    /* A function of those three that goes on to run the program's code, or blocks signals behind
     * the hooks' back. */
    CALLEE_UNRULY,
    CALLEE_STEPPED
};

void callees_start(void);
enum callee callee_at(uint64_t place);

#endif
