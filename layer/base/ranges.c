/* A treap, ordered by start and then by the node's address, whose hash is its priority. */
#include "base/ranges.h"

#include "base/hash.h"

#include <stdbool.h>

static bool comes_before(const struct range *a, const struct range *b)
{
    return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static bool outranks(const struct range *a, const struct range *b)
{
    return mix(mix(0, (uintptr_t)a), 0) > mix(mix(0, (uintptr_t)b), 0);
}

static struct range *refresh(struct range *node)
{
    node->highest_end = node->end;
    if (node->left && node->left->highest_end > node->highest_end)
        node->highest_end = node->left->highest_end;
    if (node->right && node->right->highest_end > node->highest_end)
        node->highest_end = node->right->highest_end;
    return node;
}

static void split(struct range *node, const struct range *at, struct range **lower,
                  struct range **upper)
{
    if (!node) {
        *lower = *upper = NULL;
    } else if (comes_before(node, at)) {
        split(node->right, at, &node->right, upper);
        *lower = refresh(node);
    } else {
        split(node->left, at, lower, &node->left);
        *upper = refresh(node);
    }
}

static struct range *join(struct range *lower, struct range *upper)
{
    if (!lower || !upper)
        return lower ? lower : upper;
    if (outranks(lower, upper)) {
        lower->right = join(lower->right, upper);
        return refresh(lower);
    }
    upper->left = join(lower, upper->left);
    return refresh(upper);
}

void ranges_add(struct range **root, struct range *range)
{
    struct range *node = *root;
    if (node && outranks(node, range)) {
        ranges_add(comes_before(range, node) ? &node->left : &node->right, range);
        refresh(node);
    } else {
        split(node, range, &range->left, &range->right);
        *root = refresh(range);
    }
}

void ranges_remove(struct range **root, struct range *range)
{
    struct range *node = *root;
    if (node == range) {
        *root = join(node->left, node->right);
    } else if (node) {
        ranges_remove(comes_before(range, node) ? &node->left : &node->right, range);
        refresh(node);
    }
}

struct range *ranges_find(struct range *node, uint64_t start, uint64_t end)
{
    while (node && (node->start >= end || node->end <= start))
        node = node->left && node->left->highest_end > start ? node->left : node->right;
    return node;
}
