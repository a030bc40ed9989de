#include "base/terminal.h"
#include "cli/commands/progress.h"
#include "fixture.h"

#include <fcntl.h>
#include <unistd.h>

struct screen {
    int reader;
    FILE *stream;
};

static struct screen open_screen(void)
{
    setenv("TERM", "xterm", true);
    unsetenv("NO_COLOR");
    int reader = posix_openpt(O_RDWR | O_NOCTTY);
    assert_int_equal(unlockpt(reader), 0);
    FILE *stream = fdopen(open(ptsname(reader), O_WRONLY | O_NOCTTY), "w");
    assert_non_null(stream);
    return (struct screen){reader, stream};
}

static const char *close_screen(struct screen screen)
{
    fclose(screen.stream);
    char text[BUFSIZ] = {0};
    size_t size = 0;
    for (ssize_t got; (got = read(screen.reader, text + size, sizeof text - size - 1)) > 0;)
        size += (size_t)got;
    close(screen.reader);
    return fixture_text(text);
}

static const char *print_with(const char *variable, const char *value)
{
    struct screen screen = open_screen();
    setenv(variable, value, true);
    struct terminal out = terminal_for(screen.stream);
    terminal_print(&out, STYLE_RED, "error");
    return close_screen(screen);
}

static void colour_needs_a_willing_terminal(void **state)
{
    (void)state;
    assert_string_equal(print_with("NO_COLOR", ""), "\033[1;31merror\033[0m");
    assert_string_equal(print_with("NO_COLOR", "1"), "error");
    assert_string_equal(print_with("TERM", "dumb"), "error");
}

static void long_text_is_wrapped_or_clipped_by_its_columns(void **state)
{
    (void)state;
    struct screen screen = open_screen();
    struct terminal out = {.stream = screen.stream, .width = 24};
    terminal_wrap(&out, STYLE_PLAIN, 2, "größe größe größe größe größe");
    terminal_end_line(&out);
    terminal_clip(&out, STYLE_PLAIN, "核核核核核核核核核核核核核");
    assert_string_equal(close_screen(screen),
                        "größe größe größe größe\r\n  größe\r\n核核核核核核核核核核...");
}

static void only_long_work_gets_a_bar(void **state)
{
    (void)state;
    struct screen screen = open_screen();
    struct progress progress = progress_start(screen.stream, 0);
    progress_show(&progress, 0.1, 1000);
    progress_erase(&progress);
    progress_show(&progress, 0.5, 2000000);
    progress_show(&progress, 0.6, 2000001);
    progress_erase(&progress);
    assert_string_equal(close_screen(screen),
                        "\rclrace: analysing [===============               ]  50%\r\033[K");
}

static void a_file_gets_no_bar(void **state)
{
    (void)state;
    FILE *file = tmpfile();
    struct progress progress = progress_start(file, 0);
    progress_show(&progress, 0.5, 2000000);
    assert_int_equal(ftell(file), 0);
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_needs_a_willing_terminal),
        cmocka_unit_test(long_text_is_wrapped_or_clipped_by_its_columns),
        cmocka_unit_test(only_long_work_gets_a_bar),
        cmocka_unit_test(a_file_gets_no_bar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
