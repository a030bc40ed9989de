/* An interval tree over spans that the caller owns. Each span also has a position, and a search can
 * skip all spans up to a position without visiting them. NULL is the empty tree. */
#ifndef CLRACE_BASE_SPAN_TREE_H
#define CLRACE_BASE_SPAN_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Must not change while it is in a tree. */
struct span {
    uint64_t first, end;
    uint64_t position; /* above 0 */
};

struct span_tree;

struct span_search {
    uint64_t first, end;
    uint64_t after; /* only spans with a greater position */
    /* Returns whether to go on. It must not change the tree. */
    bool (*visit)(void *context, struct span *span);
    void *context;
};

/* Whether another span begins at the same address. */
bool span_insert(struct span_tree **tree, struct span *span);
void span_remove(struct span_tree **tree, const struct span *span);
void span_remove_up_to(struct span_tree **tree, uint64_t position);
/* Visits the spans that overlap the range: the highest first, and of those that begin together the
 * one inserted last. False if a visit stopped it. */
bool span_search(const struct span_tree *tree, const struct span_search *search);
/* The first that a search would visit, or NULL. */
struct span *span_find(const struct span_tree *tree, uint64_t first, uint64_t end);

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#endif
