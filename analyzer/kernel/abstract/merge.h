/* Keeps lists of accesses short. */
#ifndef CLRACE_KERNEL_ABSTRACT_MERGE_H
#define CLRACE_KERNEL_ABSTRACT_MERGE_H

#include "base/array.h"
#include "kernel/abstract/access.h"

typedef ARRAY(struct kernel_access) accesses;

/* Merges accesses of one kind and place that overlap or recur at a fixed distance. If more than
 * `limit` are left, all but a few give way to possible accesses that cover them. */
void merge_accesses(accesses *list, size_t limit);
/* Leaves out possible accesses to bytes that others certainly use in the same way. */
void merge_drop_settled_doubts(accesses *list);

#endif
