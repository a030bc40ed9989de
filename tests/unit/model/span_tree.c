/* The interval tree against a scan of all spans. */
#include "base/span_tree.h"
#include "unit.h"

enum { SPANS = 1500 };

static bool count(void *context, struct span *span)
{
    *(uint64_t *)context += span->position;
    return true;
}

static void searches_match_a_scan(__attribute__((unused)) void **state)
{
    static struct span spans[SPANS];
    static bool is_in[SPANS];
    struct random random = random_seeded(2);
    struct span_tree *root = NULL;
    for (uint64_t step = 1; step < 10000; step++) {
        uint32_t index = random_below(&random, SPANS);
        uint64_t first = random_below(&random, 2000), end = first + 1 + random_below(&random, 12);
        is_in[index] = !is_in[index];
        if (is_in[index]) {
            spans[index] = (struct span){.first = first, .end = end, .position = step};
            span_insert(&root, &spans[index]);
            assert_ptr_equal(span_find(root, first, first + 1), &spans[index]);
            continue;
        }
        span_remove(&root, &spans[index]);
        if (random_below(&random, 400) == 0 && step > 1000) {
            span_remove_up_to(&root, step - 1000);
            for (int i = 0; i < SPANS; i++)
                is_in[i] &= spans[i].position > step - 1000;
        }
        uint64_t after = random_below(&random, (uint32_t)step), found = 0, expected = 0;
        bool any = false;
        for (int i = 0; i < SPANS; i++) {
            bool overlaps = is_in[i] && spans[i].first < end && first < spans[i].end;
            any |= overlaps;
            expected += overlaps && spans[i].position > after ? spans[i].position : 0;
        }
        span_search(root, &(struct span_search){first, end, after, count, &found});
        assert_int_equal(found, expected);
        assert_int_equal(span_find(root, first, end) != NULL, any);
    }
    for (int i = 0; i < SPANS; i++)
        if (is_in[i])
            span_remove(&root, &spans[i]);
    assert_null(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(searches_match_a_scan)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
