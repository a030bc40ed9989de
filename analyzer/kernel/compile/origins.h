/* Which recipe each binary came from: in this trace, and in earlier runs by way of the user's
 * cache. */
#ifndef CLRACE_KERNEL_COMPILE_ORIGINS_H
#define CLRACE_KERNEL_COMPILE_ORIGINS_H

#include "kernel/compile/recipe.h"

struct origins {
    struct origin *table;
    bool remembers;
};

void origins_note(struct origins *origins, struct kernel_program *program, uint64_t hash);
/* NULL for a binary of unknown origin. */
struct kernel_program *origins_find(struct origins *origins, struct recipes *recipes,
                                    uint64_t hash);
void origins_free(struct origins *origins);

#endif
