/* Which recipe each binary came from: in this trace, and in earlier runs by way of a file per
 * binary under XDG_CACHE_HOME/clrace. Files are replaced whole, so runs need no lock. */
#ifndef CLRACE_KERNEL_COMPILE_ORIGINS_H
#define CLRACE_KERNEL_COMPILE_ORIGINS_H

#include "kernel/compile/recipe.h"

enum { ORIGINS_CACHE_SIZE = 64 << 20 };

struct origins {
    struct origin *table;
    bool remembers;
    size_t room; /* bytes that may be written before the cache is trimmed again */
};

void origins_note(struct origins *origins, struct kernel_program *program, uint64_t hash);
/* NULL for a binary of unknown origin. */
struct kernel_program *origins_find(struct origins *origins, struct recipes *recipes,
                                    uint64_t hash);
void origins_free(struct origins *origins);

#endif
