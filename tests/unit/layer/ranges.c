#include "unit.h"

#include "base/ranges.h"

#include <stdbool.h>

enum { COUNT = 200, SPACE = 5000, MANY = 1 << 15 };

static bool overlaps(const struct range *range, uint64_t start, uint64_t end)
{
    return range->start < end && start < range->end;
}

static void search_agrees_with_a_scan(void **state)
{
    (void)state;
    struct random random = random_seeded(1);
    struct range ranges[COUNT], *root = NULL;
    bool is_in[COUNT] = {false};
    for (size_t round = 0; round < 20000; round++) {
        uint32_t index = random_below(&random, COUNT);
        if (is_in[index]) {
            ranges_remove(&root, &ranges[index]);
        } else {
            ranges[index].start = random_below(&random, SPACE / 10) * 10;
            ranges[index].end =
                ranges[index].start + 1 + random_below(&random, index % 50 ? 20 : 500);
            ranges_add(&root, &ranges[index]);
        }
        is_in[index] = !is_in[index];

        uint64_t start = random_below(&random, SPACE), end = start + 1 + random_below(&random, 20);
        bool exists = false;
        for (size_t i = 0; i < COUNT; i++)
            exists |= is_in[i] && overlaps(&ranges[i], start, end);
        const struct range *found = ranges_find(root, start, end);
        assert_int_equal(found != NULL, exists);
        assert_true(!found || (is_in[found - ranges] && overlaps(found, start, end)));
    }
}

static size_t height(const struct range *node)
{
    size_t left = node->left ? height(node->left) : 0,
           right = node->right ? height(node->right) : 0;
    return 1 + (left > right ? left : right);
}

static void equal_ranges_in_order_stay_shallow(void **state)
{
    (void)state;
    static struct range ranges[MANY];
    struct range *root = NULL;
    for (size_t i = 0; i < MANY; i++) {
        ranges[i].end = 1;
        ranges_add(&root, &ranges[i]);
    }
    assert_in_range(height(root), 15, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(search_agrees_with_a_scan),
        cmocka_unit_test(equal_ranges_in_order_stay_shallow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
