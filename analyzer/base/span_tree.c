/* A treap whose priorities are hashes of the nodes' addresses. */
#include "base/span_tree.h"

#include "base/table.h"

static unsigned priority(const struct span *span)
{
    return table_hash_word((uintptr_t)span);
}

static bool sorts_before(const struct span *a, const struct span *b)
{
    if (a->first != b->first)
        return a->first < b->first;
    if (a->end != b->end)
        return a->end < b->end;
    if (a->position != b->position)
        return a->position < b->position;
    return (uintptr_t)a < (uintptr_t)b;
}

static void absorb(struct span *span, const struct span *below)
{
    if (below && below->max_end > span->max_end)
        span->max_end = below->max_end;
    if (below && below->max_position > span->max_position)
        span->max_position = below->max_position;
}

static struct span *refresh(struct span *span)
{
    span->max_end = span->end;
    span->max_position = span->position;
    absorb(span, span->left);
    absorb(span, span->right);
    return span;
}

static void split(struct span *root, const struct span *at, struct span **low, struct span **high)
{
    if (!root) {
        *low = *high = NULL;
        return;
    }
    if (sorts_before(root, at)) {
        *low = root;
        split(root->right, at, &root->right, high);
    } else {
        *high = root;
        split(root->left, at, low, &root->left);
    }
    refresh(root);
}

static struct span *concatenate(struct span *low, struct span *high)
{
    if (!low || !high)
        return low ? low : high;
    if (priority(low) > priority(high)) {
        low->right = concatenate(low->right, high);
        return refresh(low);
    }
    high->left = concatenate(low, high->left);
    return refresh(high);
}

void span_insert(struct span **root, struct span *span)
{
    span->left = span->right = NULL;
    refresh(span);
    for (unsigned own = priority(span); *root && priority(*root) > own;) {
        absorb(*root, span);
        root = sorts_before(span, *root) ? &(*root)->left : &(*root)->right;
    }
    split(*root, span, &span->left, &span->right);
    *root = refresh(span);
}

void span_remove(struct span **root, struct span *span)
{
    struct span *node = *root;
    if (node == span) {
        *root = concatenate(span->left, span->right);
    } else if (node) {
        span_remove(sorts_before(span, node) ? &node->left : &node->right, span);
        refresh(node);
    }
}

bool span_search(struct span *root, const struct span_search *search)
{
    for (; root && root->max_end > search->first && root->max_position > search->after;
         root = root->left) {
        if (root->first >= search->end)
            continue;
        if (!span_search(root->right, search))
            return false;
        bool matches = root->end > search->first && root->position > search->after;
        if (matches && !search->visit(search->context, root))
            return false;
    }
    return true;
}

struct span *span_find(struct span *root, uint64_t first, uint64_t end)
{
    while (root && (root->first >= end || root->end <= first))
        root = root->left && root->left->max_end > first ? root->left : root->right;
    return root;
}

struct span *span_find_equal(struct span *root, uint64_t first, uint64_t end)
{
    struct span *found = NULL;
    while (root) {
        if (root->first == first && root->end == end)
            found = root;
        bool too_high = root->first != first ? root->first > first : root->end > end;
        root = too_high ? root->left : root->right;
    }
    return found;
}
