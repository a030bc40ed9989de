/* Checks the expectations that the files in kernels/ state above each kernel:
 *
 *     // LAUNCH => HAZARDS
 *     // LAUNCH => NAME reads SPANS   or writes, loads, updates (both atomic), leaves (copies
 * unset)
 *     // LAUNCH => NAME holds WORDS   the first of them afterwards
 *
 * The last two also expect no hazard. sketch.h describes the parts. Every pass must give the same.
 */
#include "kernel/compile/text.h"
#include "sketch.h"

static char *first_words(const struct execute_output *output, const char *expected)
{
    GString *text = g_string_new("");
    const char *at = expected;
    for (size_t i = 0; at && i < output->size / 4; i++, at = strchr(at + 1, ' ')) {
        if (strchr(expected, '.'))
            g_string_append_printf(text, "%s%.2f", i ? " " : "", ((const float *)output->bytes)[i]);
        else
            g_string_append_printf(text, "%s%d", i ? " " : "", ((const int32_t *)output->bytes)[i]);
    }
    return g_string_free(text, false);
}

static char *fact_about(const struct execute_result *result, const struct sketch *sketch,
                        size_t argument, const char *verb, const char *expected)
{
    static const char *const verbs[] = {"reads", "writes", "loads", "updates"};
    uint32_t object = sketch->arguments[argument].object;
    for (size_t action = 0; action < COUNT_OF(verbs); action++)
        if (!strcmp(verb, verbs[action]))
            return sketch_spans(result->footprints[object].touched[action]);
    const struct execute_output *output = &result->outputs[sketch->objects[object].storage];
    return strcmp(verb, "leaves") ? first_words(output, expected)
                                  : sketch_spans(output->unset.spans);
}

static char *outcome_of(const struct execute_result *result, const struct kernel_summary *summary,
                        const struct sketch *sketch, const char *expected)
{
    char name[32], verb[32];
    int size = 0;
    if (!result->hazard_count && !result->unchecked &&
        sscanf(expected, "%31s %31s %n", name, verb, &size) == 2)
        for (size_t i = 0; i < summary->parameter_count; i++) {
            if (strcmp(summary->parameters[i].name, name) != 0)
                continue;
            char *fact = fact_about(result, sketch, i, verb, expected + size);
            char *text = alloc_format("%s %s %s", name, verb, fact);
            free(fact);
            return text;
        }
    return sketch_hazards(result);
}

static bool meets(struct executor *executor, struct kernel_code *code, const char *launch,
                  const char *expected)
{
    struct sketch *sketch = sketch_read(launch);
    assert_int_equal(sketch->launch.argument_count, kernel_summary(code)->parameter_count);
    char *first_digest = NULL;
    bool is_right = true;
    for (enum execute_pass pass = EXECUTE_CAREFUL; is_right && pass <= EXECUTE_OPTIMISED; pass++) {
        sketch->launch.first_pass = pass;
        const struct execute_result *result = executor_run(executor, code, &sketch->launch);
        char *outcome = outcome_of(result, kernel_summary(code), sketch, expected);
        char *digest = sketch_digest(result, &sketch->launch);
        first_digest = first_digest ? first_digest : alloc_string(digest);
        is_right = strstr(expected, "unchecked: ") ? g_str_has_prefix(outcome, expected)
                                                   : !strcmp(outcome, expected);
        if (!is_right)
            print_error("%s, %s, pass %d:\n  got      %s\n  expected %s\n", code->name, launch,
                        pass, outcome, expected);
        else if (!(is_right = !strcmp(digest, first_digest)))
            print_error("%s, %s: pass %d gives\n%s\nand not\n%s\n", code->name, launch, pass,
                        digest, first_digest);
        free(outcome);
        free(digest);
    }
    free(first_digest);
    sketch_free(sketch);
    return is_right;
}

static void check_file(const struct sketch_tools *tools, const char *name, const char *option)
{
    char *path = alloc_format("%s/%s.cl", KERNELS, name), *error = NULL;
    struct kernel_program *program =
        kernel_program_from_file(tools->analyzer, path, &option, 1, &error);
    if (!program)
        fail_msg("%s", error);
    char *text = text_read(path, SIZE_MAX).data, **lines = g_strsplit(text, "\n", 0);
    size_t checked = 0, wrong = 0;
    for (char **line = lines; *line; line++) {
        char **parts = g_strsplit(*line, " => ", 2), **head = line, kernel[64];
        if (g_str_has_prefix(*line, "// ") && parts[1]) {
            while (sscanf(*head, "kernel void %63[^(]", kernel) != 1)
                head++;
            checked++;
            wrong += !meets(tools->executor, fixture_code(tools->analyzer, program, kernel),
                            parts[0] + strlen("// "), parts[1]);
        }
        g_strfreev(parts);
    }
    g_strfreev(lines);
    free(text);
    free(path);
    assert_true(checked);
    assert_int_equal(wrong, 0);
}

#define FILE_TEST(name, option)            \
    static void name(void **state)         \
    {                                      \
        check_file(*state, #name, option); \
    }

FILE_TEST(bounds, "-cl-std=CL2.0")
FILE_TEST(uninitialized, "-cl-std=CL1.2")
FILE_TEST(races, "-cl-std=CL1.2")
FILE_TEST(ordering, "-cl-std=CL2.0")
FILE_TEST(groups, "-cl-std=CL2.0")
FILE_TEST(language, "-cl-std=CL2.0")

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SKETCH_TEST(bounds), SKETCH_TEST(uninitialized),
                                       SKETCH_TEST(races),  SKETCH_TEST(ordering),
                                       SKETCH_TEST(groups), SKETCH_TEST(language)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
