/* An intrusive interval tree. Each span also has a position, and a search can skip all spans up to
 * a position without visiting them. */
#ifndef CLRACE_BASE_SPAN_TREE_H
#define CLRACE_BASE_SPAN_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    uint64_t first, end, position;
    uint64_t max_end, max_position; /* over the subtree */
    struct span *left, *right;
};

struct span_search {
    uint64_t first, end;
    uint64_t after; /* only spans with a greater position */
    /* Returns whether to go on. It must not change the tree. */
    bool (*visit)(void *context, struct span *span);
    void *context;
};

void span_insert(struct span **root, struct span *span);
void span_remove(struct span **root, struct span *span);
/* Visits the spans that overlap the range, the highest first. False if a visit stopped it. */
bool span_search(struct span *root, const struct span_search *search);
/* One of the spans that overlap the range, or NULL. */
struct span *span_find(struct span *root, uint64_t first, uint64_t end);
/* The span with the greatest position among those with exactly this range, or NULL. */
struct span *span_find_equal(struct span *root, uint64_t first, uint64_t end);

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#endif
