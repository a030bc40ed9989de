/* How clrace-lower is run:
 *
 *     clrace-lower                writes the kernels' names, each ended by a NUL
 *     clrace-lower KERNEL COUNT   lowers KERNEL and those after it, COUNT in all
 *
 * Its input is the program's units, each a uint64_t size and that much bitcode. */
#ifndef CLRACE_KERNEL_COMPILE_LOWERED_H
#define CLRACE_KERNEL_COMPILE_LOWERED_H

#include <stdint.h>

/* Followed by the kernel's name, and then by its struct ir or, after a failure, the messages. */
struct lowered_header {
    uint64_t name_size, size;
    int64_t wait_status; /* of the process that lowered this kernel */
};

#endif
