/* Where uninitialised values come from, and which uses of them are hazards. */
#ifndef CLRACE_KERNEL_EXECUTE_MEMORY_TAINTS_H
#define CLRACE_KERNEL_EXECUTE_MEMORY_TAINTS_H

#include "kernel/execute/memory/races.h"

enum { TAINTS_MAX_PLAIN_VARIABLES = 4000 };

static inline run_taint taints_of_origin(size_t origin)
{
    return (run_taint)((TAINT_FIRST_ORIGIN + 2 * origin) | TAINT_COPIED);
}

/* What a value gets that is read from a byte with this taint. */
run_taint taints_fetch(struct run_item *item, const struct run_access *read, run_taint taint);
/* A hook: a value steers a branch, an address or a call. */
void taints_use(struct run_item *item, const struct run_site *site, uint64_t taint);
/* Gives the written bytes their taints, one for every `lane_size` of them. */
void taints_store(struct run_item *item, const struct run_access *write, run_taint *bytes,
                  const run_taint *lanes, size_t lane_size);

#endif
