/* A set of address ranges that may overlap, with logarithmic changes and searches. The caller owns
 * the nodes. */
#ifndef CLRACE_BASE_RANGES_H
#define CLRACE_BASE_RANGES_H

#include <stdint.h>

struct range {
    uint64_t start, end;
    uint64_t highest_end; /* in its subtree */
    struct range *left, *right;
};

void ranges_add(struct range **root, struct range *range);
void ranges_remove(struct range **root, struct range *range);
/* Any one that overlaps, or NULL. */
struct range *ranges_find(struct range *root, uint64_t start, uint64_t end);

#endif
