#include "target.h"
#include "unit.h"

static void senseless_traces_are_analysed(void **state)
{
    (void)state;
    struct random random = random_seeded(3);
    for (int i = 0; i < 400; i++) {
        uint8_t recipe[3000];
        for (size_t at = 0; at < sizeof recipe; at++)
            recipe[at] = (uint8_t)random_below(&random, 256);
        LLVMFuzzerTestOneInput(recipe, sizeof recipe);
    }
    /* Otherwise the recipes no longer reach the rules. */
    assert_true(fuzz_finding_count > 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(senseless_traces_are_analysed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
