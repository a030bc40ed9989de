#include "symbols/gist.h"
#include "unit.h"

static const char program[] = "#define N 4\n"
                              "kernel void scale(global float *samples, float gain)\n"
                              "{\n"
                              "    samples[get_global_id(0)] *= gain;\n"
                              "    printf(\"%d\\n\", N);\n"
                              "}\n";

static uint32_t line_in(const char *text, uint32_t line)
{
    struct gist file = gist_of(text, strlen(text)), own = gist_of(program, strlen(program));
    uint32_t found = gist_find(&file, &own, line).line;
    gist_free(&own);
    gist_free(&file);
    return found;
}

static void a_line_is_found_however_it_is_quoted(void **state)
{
    (void)state;
    const char *const files[] = {
        "\xef\xbb\xbf// Scales.\r\n\r\nkernel void scale(global float *samples, float "
        "gain)\r\n{\r\n\tsamples[get_global_id(0)] *= gain;\r\n\tprintf(\"%d\\n\", N);\r\n}",
        "const char *parts[] = {\n\"kernel void scale(global float *samples, \"\n\"float "
        "gain)\\n\",\n\"{\\n\",\n\"samples[get_global_id(0)] *= "
        "gain;\\n\",\n\"printf(\\\"%d\\\\n\\\", N);\\n}\"};",
        "import os\n\nsource = '''kernel void scale(global float *samples, float gain)\n{\n  "
        "samples[get_global_id(0)] *= gain;\n  printf(\"%d\\\\n\", N);\n}'''"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(line_in(files[i], 4), 5);
        assert_int_equal(line_in(files[i], 5), 6);
        assert_int_equal(line_in(files[i], 1), 0);
    }
}

static void the_lines_around_it_decide(void **state)
{
    (void)state;
    static const char lone[] =
        "kernel void other(global int *samples)\n{\nsamples[get_global_id(0)] *= gain;\n}\n";
    char *both = alloc_format("%s%s", lone, program),
         *twice = alloc_format("%s%s", program, program);
    assert_int_equal(line_in(lone, 4), 0);
    assert_int_equal(line_in(both, 4), 8);
    assert_int_equal(line_in(twice, 4), 0);
    assert_int_equal(line_in("", 4), 0);
    assert_int_equal(line_in(program, 7), 0);
    assert_int_equal(line_in(program, 8), 0);
    free(twice);
    free(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_found_however_it_is_quoted),
        cmocka_unit_test(the_lines_around_it_decide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
