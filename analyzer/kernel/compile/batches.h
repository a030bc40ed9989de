/* Runs clrace-lower for one program. Each run reads the whole program, so each lowers twice as many
 * kernels as the last: neither a program of which one kernel is used, nor one of which thousands
 * are, pays much more than it must. */
#ifndef CLRACE_KERNEL_COMPILE_BATCHES_H
#define CLRACE_KERNEL_COMPILE_BATCHES_H

#include "kernel/compile/tools.h"
#include "kernel/compile/unit.h"

/* A zeroed one is ready. */
struct batches {
    unsigned runs;
    struct cache_key program_key;
    GHashTable *ahead; /* results by kernel, that have not been asked for yet */
};

struct tool_result batches_lower(struct batches *batches, const units *list, const char *kernel,
                                 bool caches);
struct tool_result batches_list_kernels(const units *list, bool caches);
void batches_free(struct batches *batches);

#endif
