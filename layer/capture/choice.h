/* Which launches the level `standard` captures. Everything here needs the lock of capture.c. */
#ifndef CLRACE_CAPTURE_CHOICE_H
#define CLRACE_CAPTURE_CHOICE_H

#include <stdbool.h>
#include <stdint.h>

enum choice {
    CHOICE_NO,
    CHOICE_IF_TINY,
    CHOICE_IF_SMALL,
    CHOICE_IF_PLENTY, /* unless it would leave too little for the first launches of other kernels */
    CHOICE_IF_POSSIBLE
};

/* Counts a launch of some code. `signature` is a hash of its arguments and sizes. */
enum choice choice_make(uint64_t code, uint64_t signature);
/* Whether `size` more bytes fit the budget, beside `stored` ones. If so, they are charged to it. */
bool choice_afford(enum choice choice, uint64_t size, uint64_t stored, uint64_t now_ns);

void choice_after_fork(void);

#endif
