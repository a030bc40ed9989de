/* Checks the expectations that the files in kernels/ state above each kernel:
 *
 *     // LAUNCH => HAZARDS          with "lint" for no launch, and "silent" for no hazard
 *     // LAUNCH => NAME: FOOTPRINT  for the parameter of that name
 *
 * "; open: RULES" follows the hazards for the rules that the verdict leaves to the data. fixture.h
 * describes launches and footprints. */
#include "fixture.h"
#include "kernel/compile/text.h"

static const char *const names[RULE_COUNT] = {[RULE_BARRIER_DIVERGENCE] = "divergence",
                                              [RULE_SPIN_WAIT] = "spin",
                                              [RULE_WORK_ITEM_RACE] = "race",
                                              [RULE_OUT_OF_BOUNDS] = "bounds",
                                              [RULE_UNINITIALIZED_READ] = "unwritten",
                                              [RULE_ACCESS_VIOLATION] = "flags",
                                              [RULE_UNWAITED_COPY] = "copy"};

static char *describe_hazards(struct kernel_code *code, const struct kernel_launch *launch)
{
    struct kernel_verdict verdict = kernel_check(code, launch);
    GString *text = g_string_new(verdict.count ? "" : "silent");
    for (unsigned rule = 0; rule < RULE_COUNT; rule++) {
        int worst = -1;
        for (size_t i = 0; i < verdict.count; i++) {
            const struct kernel_hazard *hazard = &verdict.hazards[i];
            assert_true(hazard->witness_count && hazard->witnesses[0].place->text);
            if (hazard->rule == rule && hazard->proven > worst)
                worst = hazard->proven;
        }
        if (worst >= 0)
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", names[rule],
                                   worst ? "error" : "warning");
    }
    rule_set open = 0;
    for (size_t i = 0; i < verdict.question_count; i++) {
        assert_false(open & verdict.questions[i].rules);
        open |= verdict.questions[i].rules;
    }
    g_string_append(text, open ? "; open:" : "");
    for (; open; open &= open - 1)
        g_string_append_printf(text, " %s", names[__builtin_ctz(open)]);
    return g_string_free(text, false);
}

static char *outcome_of(struct kernel_code *code, const char *launch_text, const char *expected)
{
    struct fixture_launch parsed;
    if (!strcmp(launch_text, "lint"))
        return describe_hazards(code, NULL);
    const struct kernel_launch *launch = fixture_launch(&parsed, launch_text);
    const struct kernel_summary *summary = kernel_summary(code);
    assert_int_equal(launch->argument_count, summary->parameter_count);
    for (size_t i = 0; i < summary->parameter_count; i++) {
        const char *name = summary->parameters[i].name;
        if (!g_str_has_prefix(expected, name) || expected[strlen(name)] != ':')
            continue;
        char *footprint = fixture_describe(code, launch, i);
        char *text = alloc_format("%s: %s", name, footprint);
        free(footprint);
        return text;
    }
    return describe_hazards(code, launch);
}

static void check_file(struct kernel_analyzer *analyzer, const char *name, const char *option)
{
    char *path = alloc_format("%s/%s", KERNELS, name), *error = NULL;
    struct kernel_program *program = kernel_program_from_file(analyzer, path, &option, 1, &error);
    if (!program)
        fail_msg("%s", error);
    struct text file = text_read(path, SIZE_MAX);
    size_t checked = 0, wrong = 0;
    for (char *rest = file.data, *line; (line = strsep(&rest, "\n"));) {
        char *arrow = strstr(line, " => "), kernel[64];
        if (!arrow || !rest || !g_str_has_prefix(line, "// "))
            continue;
        *arrow = '\0';
        assert_int_equal(sscanf(strstr(rest, "void "), "void %63[^(]", kernel), 1);
        char *outcome = outcome_of(fixture_code(analyzer, program, kernel), line + 3, arrow + 4);
        if (strcmp(outcome, arrow + 4) != 0 && ++wrong)
            print_error("%s, %s:\n  got      %s\n  expected %s\n", kernel, line + 3, outcome,
                        arrow + 4);
        checked++;
        free(outcome);
    }
    free(file.data);
    free(path);
    assert_true(checked > 0);
    assert_int_equal(wrong, 0);
}

static void footprints(void **state)
{
    check_file(*state, "footprints.cl", "-cl-std=CL1.2");
}

static void correct_algorithms(void **state)
{
    check_file(*state, "algorithms.cl", "-cl-std=CL1.2");
}

static void barriers(void **state)
{
    check_file(*state, "barriers.cl", "-cl-std=CL1.2");
}

static void loops(void **state)
{
    check_file(*state, "loops.cl", "-cl-std=CL1.2");
}

static void races(void **state)
{
    check_file(*state, "races.cl", "-cl-std=CL1.2");
}

static void bounds(void **state)
{
    check_file(*state, "bounds.cl", "-cl-std=CL1.2");
}

static void whole_launches(void **state)
{
    check_file(*state, "settled.cl", "-cl-std=CL1.2");
}

static void opencl_2(void **state)
{
    check_file(*state, "opencl2.cl", "-cl-std=CL2.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(footprints),     FIXTURE_TEST(correct_algorithms),
        FIXTURE_TEST(barriers),       FIXTURE_TEST(loops),
        FIXTURE_TEST(races),          FIXTURE_TEST(bounds),
        FIXTURE_TEST(whole_launches), FIXTURE_TEST(opencl_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
