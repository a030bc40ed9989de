#include "reading.h"
#include "trace/describe.h"

static char *describe(const struct trace_record *record)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    trace_describe(out, record);
    fclose(out);
    return text;
}

static void assert_described(struct trace_record record, const char *expected)
{
    char *text = describe(&record);
    assert_string_equal(text, expected);
    free(text);
}

static void a_line_has_time_thread_arguments_and_result(void **state)
{
    (void)state;
    assert_described(
        (struct trace_record){TRACE_SET_ARG, 2, "clSetKernelArg", 4711, 0, 1000000042, 1000000050,
                              -49, .set_arg = {0xabc, 1, TRACE_ARG_VALUE, 4, {"\1\2\0\0", 4}}},
        "1.000000042 thread 4711 actor 2 clSetKernelArg(kernel=0xabc, index=1, size=4, "
        "value=0x201) = -49 in 8 ns\n");
    assert_described(
        (struct trace_record){TRACE_FINISH, 1, "clFinish", 7, 0, 5, TRACE_NEVER, .queue = 0x10},
        "0.000000005 thread 7 actor 1 clFinish(queue=0x10) did not return\n");
}

static void text_from_a_trace_stays_inert(void **state)
{
    (void)state;
    assert_described((struct trace_record){TRACE_BUILD, 1, "f\033[2J", 7, 0, 5, 5,
                                           .build.options = {"\"\\\n\0\233", 5}},
                     "0.000000005 thread 7 actor 1 f\\x1b[2J(program=0, device=0, blocking=0, "
                     "options=\"\\\"\\\\\\n\\x00\\x9b\") = 0 in 0 ns\n");
}

static void every_kind_is_one_line(void **state)
{
    (void)state;
    for (size_t i = 0; i < samples_count(); i++) {
        struct trace_record record;
        samples_get(i, &record);
        char *text = describe(&record);
        size_t length = 0;
        while (text[length] >= ' ' && text[length] <= '~')
            length++;
        assert_string_equal(text + length, "\n");
        assert_non_null(strstr(text, *record.function ? record.function : " ["));
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_has_time_thread_arguments_and_result),
        cmocka_unit_test(text_from_a_trace_stays_inert),
        cmocka_unit_test(every_kind_is_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
