#include "base/region.h"
#include "unit.h"

#include <string.h>

enum { SPACE = 4096 };

static void paint(const struct region *region, uint32_t depth, uint64_t at, bool *bytes)
{
    if (depth == region->stride_count) {
        memset(bytes + at, true, region->size);
        return;
    }
    for (uint64_t i = 0; i < region->strides[depth].count; i++)
        paint(region, depth + 1, at + i * region->strides[depth].stride, bytes);
}

static struct region random_region(struct random *random)
{
    struct region region = {.start = random_below(random, 200),
                            .size = 1 + random_below(random, 4),
                            .stride_count = random_below(random, 5)};
    uint32_t unit = 1 + random_below(random, 8);
    for (uint32_t k = 0; k < region.stride_count; k++)
        region.strides[k] =
            (struct region_stride){unit * random_below(random, 24), 1 + random_below(random, 5)};
    return region;
}

static void agrees_with_bitmaps(void **state)
{
    (void)state;
    struct random random = random_seeded(1);
    int meetings = 0;
    for (int round = 0; round < 20000; round++) {
        struct region regions[2];
        bool bytes[2][SPACE] = {{false}};
        for (int side = 0; side < 2; side++) {
            bool again[SPACE] = {false};
            struct region *region = &regions[side];
            *region = random_region(&random);
            paint(region, 0, region->start, bytes[side]);
            assert_true(region_normalize(region));
            paint(region, 0, region->start, again);
            assert_int_equal(memcmp(bytes[side], again, SPACE), 0);
            assert_ptr_equal(memrchr(again, true, SPACE), again + region_end(region) - 1);
        }
        bool shared = false;
        for (size_t i = 0; i < SPACE; i++)
            shared |= bytes[0][i] & bytes[1][i];
        uint64_t first = 0, end = 0;
        assert_int_equal(region_meet(&regions[0], &regions[1], &first, &end),
                         shared ? REGION_MEET : REGION_APART);
        assert_int_equal(first < end, shared);
        for (uint64_t i = first; i < end; i++)
            assert_true(bytes[0][i] && bytes[1][i]);
        meetings += shared;
    }
    assert_in_range(meetings, 2000, 18000);
}

static enum region_meeting meet(struct region a, struct region b)
{
    uint64_t first, end;
    assert_true(region_normalize(&a) && region_normalize(&b));
    return region_meet(&a, &b, &first, &end);
}

static void decides_huge_regular_sets(void **state)
{
    (void)state;
    const uint64_t many = 100000000;
    struct region even = {0, 4, 1, {{8, many}}}, odd = {4, 4, 1, {{8, many}}};
    assert_int_equal(meet(even, odd), REGION_APART);
    assert_int_equal(meet(even, (struct region){4, 4, 1, {{24, many}}}), REGION_APART);
    assert_int_equal(meet(even, (struct region){4, 4, 1, {{12, many}}}), REGION_MEET);
    struct region left = {0, 4, 2, {{8, 512}, {8192, many}}};
    assert_int_equal(meet(left, (struct region){4096, 4096, 1, {{8192, many}}}), REGION_APART);
    assert_int_equal(meet(left, (struct region){4096, 4096, 1, {{16384, many}}}), REGION_APART);
    assert_int_equal(meet(left, (struct region){4096, 4097, 1, {{8192, many}}}), REGION_MEET);
}

static void gives_up_on_unrelated_strides(void **state)
{
    (void)state;
    struct region a = {0, 1, 1, {{100000007, 1000000}}};
    struct region b = {50000000, 1, 1, {{100000008, 1000000}}};
    assert_int_equal(meet(a, b), REGION_UNDECIDED);
}

static void refuses_empty_and_overflowing_sets(void **state)
{
    (void)state;
    assert_false(region_normalize(&(struct region){.size = 0}));
    assert_false(region_normalize(&(struct region){0, 1, 1, {{4, 0}}}));
    assert_false(region_normalize(&(struct region){.start = UINT64_MAX, .size = 2}));
    assert_false(region_normalize(&(struct region){0, 1, 1, {{UINT64_C(1) << 62, 6}}}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_bitmaps),
        cmocka_unit_test(decides_huge_regular_sets),
        cmocka_unit_test(gives_up_on_unrelated_strides),
        cmocka_unit_test(refuses_empty_and_overflowing_sets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
