#include "target.h"
#include "unit.h"

#include <glib.h>

static void try_damaged(struct random *random, const char *seed, size_t size)
{
    GString *text = g_string_new_len(seed, (gssize)size);
    for (uint32_t count = 1 + random_below(random, 4); count > 0; count--) {
        gssize at = 1 + random_below(random, (uint32_t)text->len - 1);
        g_string_erase(text, at, random_below(random, 2));
        g_string_insert_c(text, at, seed[random_below(random, (uint32_t)size)]);
    }
    LLVMFuzzerTestOneInput((const uint8_t *)text->str, text->len);
    g_string_free(text, TRUE);
}

static void each_seed_is_accepted_and_may_be_damaged(void **state)
{
    (void)state;
    static const char *const names[] = {"preprocessor", "options", "probe", "declarations",
                                        "spirv",        "gist",    "reply"};
    struct random random = random_seeded(1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        char *path = g_build_filename(SEEDS, names[i], NULL), *seed;
        size_t size;
        assert_true(g_file_get_contents(path, &seed, &size, NULL));
        fuzz_finding_count = 0;
        LLVMFuzzerTestOneInput((const uint8_t *)seed, size);
        if (!fuzz_finding_count)
            fail_msg("%s is refused", path);
        for (int round = 0; round < 2000; round++)
            try_damaged(&random, seed, size);
        free(seed);
        free(path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_seed_is_accepted_and_may_be_damaged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
