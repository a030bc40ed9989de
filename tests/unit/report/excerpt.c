#include "fixture.h"

#include <sys/stat.h>
#include <unistd.h>

static struct arena arena;

static void lines_around_the_site_are_quoted(void **state)
{
    (void)state;
    const char *path = fixture_file("a.c", "1\n2\n3\n4\n\tfive\n6\n7\n8\n9\n");
    const struct excerpt *excerpt = excerpt_from_file(&arena, path, 5);
    assert_int_equal(excerpt->first_line, 2);
    assert_int_equal(excerpt->count, 7);
    assert_string_equal(excerpt->lines[3], "    five");
    assert_string_equal(excerpt_text(excerpt), "five");
}

static void a_windows_file_reads_like_a_clean_one(void **state)
{
    (void)state;
    const char *path = fixture_file("b.c", "\xef\xbb\xbfone\r\ntwo");
    assert_string_equal(excerpt_text(excerpt_from_file(&arena, path, 1)), "one");
    assert_string_equal(excerpt_text(excerpt_from_file(&arena, path, 2)), "two");
}

static void lines_that_do_not_exist_give_nothing(void **state)
{
    (void)state;
    const char *path = fixture_file("c.c", "one\ntwo\n");
    assert_null(excerpt_from_file(&arena, path, 0));
    assert_null(excerpt_from_file(&arena, path, 3));
    assert_null(excerpt_from_file(&arena, path, UINT32_MAX));
}

static void only_ordinary_files_are_read(void **state)
{
    (void)state;
    const char *fifo = fixture_file("fifo.c", NULL), *huge = fixture_file("huge.c", "one\n");
    assert_int_equal(mkfifo(fifo, 0600), 0);
    assert_int_equal(truncate(huge, EXCERPT_MAX_FILE_SIZE + 1), 0);
    assert_null(excerpt_from_file(&arena, fifo, 1));
    assert_null(excerpt_from_file(&arena, huge, 1));
    assert_null(excerpt_from_file(&arena, "/dev/zero", 1));
    assert_null(excerpt_from_file(&arena, "/", 1));
}

static void a_long_line_is_cut(void **state)
{
    (void)state;
    static char text[100000];
    memset(text, 'x', sizeof text);
    assert_in_range(strlen(excerpt_text(excerpt_from_text(&arena, text, sizeof text, 1))), 100,
                    500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_around_the_site_are_quoted),
        cmocka_unit_test(a_windows_file_reads_like_a_clean_one),
        cmocka_unit_test(lines_that_do_not_exist_give_nothing),
        cmocka_unit_test(only_ordinary_files_are_read),
        cmocka_unit_test(a_long_line_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
