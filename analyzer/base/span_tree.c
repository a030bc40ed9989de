/* A B-tree, since with half a million spans the cost is that of cache misses. Removing one span
 * merges no nodes. */
#include "base/span_tree.h"

#include "base/freelist.h"

#include <string.h>

enum { FANOUT = 16 };

struct entry {
    struct span bound; /* of a child: its least first, and its greatest end and position */
    void *below;       /* a span in a leaf, else a node */
};

struct span_tree {
    unsigned count;
    bool is_leaf;
    struct entry entries[FANOUT]; /* by first */
};

static void widen(struct span *bound, const struct span *span)
{
    bound->first = span->first < bound->first ? span->first : bound->first;
    bound->end = span->end > bound->end ? span->end : bound->end;
    bound->position = span->position > bound->position ? span->position : bound->position;
}

static struct entry entry_for(struct span_tree *node)
{
    struct entry entry = {node->entries[0].bound, node};
    for (unsigned i = 1; i < node->count; i++)
        widen(&entry.bound, &node->entries[i].bound);
    return entry;
}

static struct span_tree *new_node(bool is_leaf)
{
    struct span_tree *node = freelist_take(sizeof *node);
    node->count = 0;
    node->is_leaf = is_leaf;
    return node;
}

/* How many entries begin before an address. A scan beats halving here: the processor runs ahead of
 * it while the node is still on its way from memory. */
static unsigned count_before(const struct span_tree *node, uint64_t address)
{
    unsigned count = 0;
    while (count < node->count && node->entries[count].bound.first < address)
        count++;
    return count;
}

/* Gives the upper part if the node had to be split. */
static struct span_tree *put(struct span_tree *node, unsigned index, struct entry entry)
{
    struct span_tree *upper = NULL;
    if (node->count == FANOUT) {
        /* Ascending insertions leave full nodes behind. */
        unsigned kept = index == FANOUT ? FANOUT - 1 : FANOUT / 2;
        upper = new_node(node->is_leaf);
        upper->count = FANOUT - kept;
        memcpy(upper->entries, node->entries + kept, upper->count * sizeof entry);
        node->count = kept;
        if (index > kept) {
            node = upper;
            index -= kept;
        }
    }
    memmove(node->entries + index + 1, node->entries + index,
            (node->count++ - index) * sizeof entry);
    node->entries[index] = entry;
    return upper;
}

static struct span_tree *insert(struct span_tree *node, struct span *span, bool *has_equal)
{
    unsigned index = span->first == UINT64_MAX ? node->count : count_before(node, span->first + 1);
    if (node->is_leaf) {
        *has_equal = index > 0 && node->entries[index - 1].bound.first == span->first;
        return put(node, index, (struct entry){*span, span});
    }
    index -= index > 0;
    struct entry *child = &node->entries[index];
    struct span_tree *upper = insert(child->below, span, has_equal);
    if (!upper) {
        widen(&child->bound, span);
        return NULL;
    }
    *child = entry_for(child->below);
    return put(node, index + 1, entry_for(upper));
}

bool span_insert(struct span_tree **tree, struct span *span)
{
    if (!*tree)
        *tree = new_node(true);
    bool has_equal;
    struct span_tree *upper = insert(*tree, span, &has_equal);
    if (upper) {
        struct span_tree *root = new_node(false);
        put(root, 0, entry_for(*tree));
        put(root, 1, entry_for(upper));
        *tree = root;
    }
    return has_equal;
}

static bool may_hold(const struct span_tree *node, unsigned index, const struct span *span)
{
    const struct span *bound = &node->entries[index].bound;
    return bound->end >= span->end && bound->position >= span->position &&
           (index + 1 == node->count || node->entries[index + 1].bound.first >= span->first);
}

static bool take_out(struct span_tree *node, const struct span *span)
{
    for (unsigned i = 0; i < node->count && node->entries[i].bound.first <= span->first; i++) {
        struct entry *entry = &node->entries[i];
        struct span_tree *child = node->is_leaf ? NULL : entry->below;
        if (child ? !may_hold(node, i, span) || !take_out(child, span) : entry->below != span)
            continue;
        if (child && child->count > 0) {
            if (entry->bound.first == span->first || entry->bound.end == span->end ||
                entry->bound.position == span->position)
                *entry = entry_for(child);
            return true;
        }
        if (child)
            freelist_give(child, sizeof *child);
        memmove(entry, entry + 1, (--node->count - i) * sizeof *entry);
        return true;
    }
    return false;
}

static void shrink_root(struct span_tree **tree)
{
    while (*tree && (*tree)->count <= !(*tree)->is_leaf) {
        struct span_tree *root = *tree;
        *tree = root->count ? root->entries[0].below : NULL;
        freelist_give(root, sizeof *root);
    }
}

void span_remove(struct span_tree **tree, const struct span *span)
{
    if (*tree && take_out(*tree, span))
        shrink_root(tree);
}

/* Moves a node's entries to the end of its left neighbour, if they fit. */
static bool absorb(struct span_tree *left, const struct span_tree *node)
{
    if (left->count + node->count > FANOUT * 3 / 4)
        return false;
    memcpy(left->entries + left->count, node->entries, node->count * sizeof *node->entries);
    left->count += node->count;
    return true;
}

static void take_out_up_to(struct span_tree *node, uint64_t position)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < node->count; i++) {
        if (node->is_leaf) {
            node->entries[kept] = node->entries[i];
            kept += node->entries[i].bound.position > position;
            continue;
        }
        struct span_tree *child = node->entries[i].below;
        take_out_up_to(child, position);
        if (child->count == 0) {
            freelist_give(child, sizeof *child);
        } else if (kept > 0 && absorb(node->entries[kept - 1].below, child)) {
            node->entries[kept - 1] = entry_for(node->entries[kept - 1].below);
            freelist_give(child, sizeof *child);
        } else {
            node->entries[kept++] = entry_for(child);
        }
    }
    node->count = kept;
}

void span_remove_up_to(struct span_tree **tree, uint64_t position)
{
    if (*tree)
        take_out_up_to(*tree, position);
    shrink_root(tree);
}

bool span_search(const struct span_tree *tree, const struct span_search *search)
{
    if (!tree)
        return true;
    prefetch_block(tree, sizeof *tree);
    for (unsigned i = count_before(tree, search->end); i-- > 0;) {
        const struct entry *entry = &tree->entries[i];
        if (entry->bound.end <= search->first || entry->bound.position <= search->after)
            continue;
        if (!(tree->is_leaf ? search->visit(search->context, entry->below)
                            : span_search(entry->below, search)))
            return false;
    }
    return true;
}

static bool keep(void *found, struct span *span)
{
    *(struct span **)found = span;
    return false;
}

struct span *span_find(const struct span_tree *tree, uint64_t first, uint64_t end)
{
    struct span *found = NULL;
    if (tree)
        span_search(tree, &(struct span_search){first, end, 0, keep, &found});
    return found;
}
