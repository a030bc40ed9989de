/* Walks the calling thread's stack with cached steps, or through libgcc where those will not do. It
 * needs no descriptor and no malloc. */
#ifndef CLRACE_STACK_UNWIND_H
#define CLRACE_STACK_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In a signal handler, a walk can start at the instruction that faulted, or the one that trapped.
 */
enum walk_start { WALK_FROM_CALLER, WALK_FROM_FAULT, WALK_FROM_TRAP };

/* The frames of clrace and of the ICD loader are left out. */
struct walk {
    uint64_t *addresses; /* may be NULL, which is much quicker */
    size_t limit;
    /* Results. */
    size_t count;
    uint64_t first_address;
    uint64_t hash;                  /* of the addresses and of the modules that hold them */
    uint64_t first_sp, farthest_sp; /* the stack pointers of the first and the last frame */
};

void unwind_stack(struct walk *walk);
/* Always through libgcc. */
void unwind_from(struct walk *walk, enum walk_start start);

/* Stays the same for as long as the frame that holds an address lives: the stack pointer and the
 * place of that frame's caller. Both are 0 if no frame holds it. */
struct frame_mark {
    uint64_t sp, address;
};

struct frame_mark unwind_mark_frame(uint64_t address, enum walk_start start);

/* The hash that a walk of this one frame would have; 0 if the frame is left out. */
uint64_t unwind_hash_of_frame(uint64_t return_address);

#endif
