/* The layer names a trace by it, and the command must agree. */
#ifndef CLRACE_RANK_H
#define CLRACE_RANK_H

#include <stdint.h>
#include <stdlib.h>

/* The rank that an MPI launcher gave this process, or -1. */
static inline int32_t rank_of_this_process(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                        "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *text = getenv(names[i]);
        char *end;
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT32_MAX && end != text && !*end)
            return (int32_t)rank;
    }
    return -1;
}

#endif
