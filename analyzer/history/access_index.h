/* Finds accesses by their bytes. Most lie in an interval tree by their hull. But the hulls of the
 * columns or tiles of a matrix all overlap, so those lie in a *fold*: a tree for one pitch and
 * height, by their band of rows and their columns. */
#ifndef CLRACE_HISTORY_ACCESS_INDEX_H
#define CLRACE_HISTORY_ACCESS_INDEX_H

#include "history/access.h"

/* A zeroed index is empty. */
struct access_index {
    struct span_tree *by_hull;
    struct fold *folds;
};

struct index_search {
    uint64_t first, end;
    const struct region *bytes; /* within that range, if only these matter; else NULL */
    uint64_t after;             /* only accesses with a greater position */
    /* Returns whether to go on. It must not change the index. */
    bool (*visit)(void *context, struct access *access);
    void *context;
};

/* Gives an earlier access that yields to this one, or NULL. */
struct access *access_index_insert(struct access_index *index, struct access *access,
                                   bool may_fold);
void access_index_remove(struct access_index *index, const struct access *access);
void access_index_remove_up_to(struct access_index *index, uint64_t position);
/* Visits no access whose hull is outside the range. Repeats come newest first. */
void access_index_search(const struct access_index *index, const struct index_search *search);

#endif
