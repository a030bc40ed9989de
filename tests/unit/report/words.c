#include "base/words.h"
#include "fixture.h"

#include <glib.h>

static void expect_inert(const char *bytes, const char *expected)
{
    char *text = words_inert(bytes);
    assert_string_equal(text, expected);
    free(text);
}

static void ordinary_text_is_unchanged(void **state)
{
    (void)state;
    expect_inert("größe<float>(a & b) 核", "größe<float>(a & b) 核");
}

static void controls_are_spelt_out(void **state)
{
    (void)state;
    expect_inert("a\033[2Jb\a", "a\\x1b[2Jb\\x07");
    expect_inert("one\ntwo\r\tthree", "one two  three");
    expect_inert("\xc2\x9b", "\\x9b");
    expect_inert("\xe2\x80\xae\xe2\x80\xac", "\\u202e\\u202c");
    expect_inert("caf\xe9", "caf\xef\xbf\xbd");
}

static void any_bytes_become_printable_utf8(void **state)
{
    (void)state;
    struct random random = random_seeded(1);
    for (int round = 0; round < 2000; round++) {
        char bytes[16] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)(1 + random_below(&random, 255));
        char *text = words_inert(bytes);
        assert_true(g_utf8_validate(text, -1, NULL));
        for (const char *next = text; *next; next = g_utf8_find_next_char(next, NULL))
            assert_false(g_unichar_iscntrl(g_utf8_get_char(next)));
        expect_inert(text, text);
        free(text);
    }
}

static void near_words_are_suggested_and_far_ones_are_not(void **state)
{
    (void)state;
    const char *const choices[] = {"--format", "--fail-on", "--suppressions"};
    assert_string_equal(words_nearest("--fromat", choices, 3), "--format");
    assert_string_equal(words_nearest("--FAIL_ON", choices, 3), "--fail-on");
    assert_string_equal(words_nearest("--supp", choices, 3), "--suppressions");
    assert_null(words_nearest("--verbose", choices, 3));
    assert_null(words_nearest("", choices, 3));
}

static void a_path_is_below_whole_folders_only(void **state)
{
    (void)state;
    assert_string_equal(words_path_below("/a/b/c.c", "/a"), "b/c.c");
    assert_string_equal(words_path_below("/a/c.c", "/"), "a/c.c");
    assert_null(words_path_below("/ab/c.c", "/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_text_is_unchanged),
        cmocka_unit_test(controls_are_spelt_out),
        cmocka_unit_test(any_bytes_become_printable_utf8),
        cmocka_unit_test(near_words_are_suggested_and_far_ones_are_not),
        cmocka_unit_test(a_path_is_below_whole_folders_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
