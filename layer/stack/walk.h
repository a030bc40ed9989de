#ifndef CLRACE_STACK_WALK_H
#define CLRACE_STACK_WALK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One walk of a stack. The frames of clrace and of the ICD loader are left out. */
struct walk {
    uint64_t *addresses; /* may be NULL, which is much quicker */
    size_t limit;
    /* Results. */
    size_t count;
    uint64_t first_address;
    uint64_t hash;                  /* of the addresses and of the modules that hold them */
    uint64_t first_sp, farthest_sp; /* the stack pointers of the first and the last frame */
};

#endif
