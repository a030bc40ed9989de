#include "unit.h"

#include "base/word_cache.h"

enum { MANY = 20000 };

static struct word_cache cache;

static int empty_cache(void **state)
{
    (void)state;
    wipe(&cache, sizeof cache);
    return 0;
}

/* Consecutive addresses spread evenly, so no far set overflows. */
static uint64_t key_of(uint64_t number)
{
    return word_cache_key(0x400000 + number, 0);
}

static void keeps_far_more_than_the_near_sets_hold(void **state)
{
    (void)state;
    uint64_t value;
    for (uint64_t i = 0; i < MANY; i++)
        word_cache_put(&cache, key_of(i), i);
    for (uint64_t i = 0; i < MANY; i++) {
        assert_true(word_cache_get(&cache, key_of(i), &value));
        assert_int_equal(value, i);
        assert_false(word_cache_get(&cache, key_of(MANY + i), &value));
    }
}

static void the_newer_word_wins_also_when_both_are_pushed_out(void **state)
{
    (void)state;
    word_cache_put(&cache, key_of(0), 1);
    word_cache_put(&cache, key_of(0), 2);
    for (uint64_t i = 1, value; i < MANY; i++) {
        word_cache_put(&cache, key_of(i), i);
        assert_true(word_cache_get(&cache, key_of(0), &value));
        assert_int_equal(value, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(keeps_far_more_than_the_near_sets_hold, empty_cache),
        cmocka_unit_test_setup(the_newer_word_wins_also_when_both_are_pushed_out, empty_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
