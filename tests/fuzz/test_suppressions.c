#include "target.h"
#include "unit.h"

#include <glib.h>

static void any_sequence_of_its_words_is_read_or_refused(void **state)
{
    (void)state;
    static const char *const words[] = {"finding:",
                                        "unchecked:",
                                        "deadlock:",
                                        "*:",
                                        ":",
                                        "*",
                                        "^",
                                        "$",
                                        " ",
                                        " #",
                                        "\n",
                                        "\r\n",
                                        "\xef\xbb\xbf",
                                        "\xc2\xa0",
                                        "\xff",
                                        "\033",
                                        "clFinish",
                                        "kernel.cl:12",
                                        "+0x",
                                        "0123456789abcdef",
                                        "-01234567",
                                        "0123456789abcdef-01234567-89ABCDEF"};
    struct random random = random_seeded(1);
    for (int round = 0; round < 20000; round++) {
        GString *text = g_string_new(words[random_below(&random, 4)]);
        for (uint32_t count = random_below(&random, 6); count > 0; count--)
            g_string_append(text, words[random_below(&random, G_N_ELEMENTS(words))]);
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)text->str, text->len), 0);
        g_string_free(text, TRUE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sequence_of_its_words_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
