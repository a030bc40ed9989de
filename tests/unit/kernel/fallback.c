/* What is left without an analysis. These pass with and without LLVM. */
#include "fixture.h"

/* A letter per parameter: r, w, b for both, or - for one that is not memory. */
static void assert_promises(struct kernel_analyzer *analyzer, const char *declaration,
                            const char *expected)
{
    char *source = alloc_format("#include \"missing.h\"\n%s {}", declaration);
    struct kernel_code *code = kernel_code_find(analyzer, fixture_build(analyzer, source, ""), "k");
    const struct kernel_summary *summary = kernel_summary(code);
    assert_true(summary->obstacle && summary->remedy);
    assert_int_equal(kernel_check(code, NULL).count, 0);
    char found[16] = "";
    for (size_t i = 0; i < summary->parameter_count; i++)
        found[i] = "-rwb"[summary->parameters[i].is_memory ? summary->parameters[i].uses : 0];
    assert_string_equal(found, expected);
    free(source);
}

static void trusts_plain_declarations(void **state)
{
    assert_promises(*state,
                    "kernel void k(global const int *a, global int *const b, __constant float4 *c, "
                    "const uint n)",
                    "rbr-");
    assert_promises(*state,
                    "/* k(x) */ __kernel void\r\nk(__read_only image2d_t a, // one, two\n "
                    "write_only image2d_t b)",
                    "rw");
}

static void stops_where_a_macro_may_hide(void **state)
{
    assert_promises(*state, "kernel void k(global const int *a, int n MORE, global const int *b)",
                    "r");
    assert_promises(*state, "kernel void k(PAIR(a), global const int *b)", "");
    assert_promises(*state, "kernel void k(\n#if A\nconst\n#endif\nglobal int *a)", "");
    assert_promises(
        *state,
        "#if A\nkernel void k(global const int *a)\n#else\nkernel void k(global int *a)\n#endif\n",
        "");
}

static void names_why_there_is_no_code(void **state)
{
    struct kernel_program *built_in =
        kernel_program_create(*state, &(struct trace_program){.origin = TRACE_FROM_BUILT_IN});
    assert_non_null(
        strstr(kernel_summary(kernel_code_find(*state, built_in, "k"))->obstacle, "built into"));
    assert_non_null(
        strstr(kernel_summary(kernel_code_find(*state, NULL, "k"))->obstacle, "does not show"));
    struct kernel_program *units[] = {fixture_build(*state, "", ""), NULL};
    for (int level = 0; level < 20; level++) {
        units[1] = units[0];
        struct trace_build link = {.step = TRACE_LINK, .inputs.count = 2};
        units[0] = kernel_program_build(*state, NULL, &link, units, NULL);
    }
    assert_non_null(
        strstr(kernel_summary(kernel_code_find(*state, units[0], "k"))->obstacle, "MiB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(trusts_plain_declarations),
                                       FIXTURE_TEST(stops_where_a_macro_may_hide),
                                       FIXTURE_TEST(names_why_there_is_no_code)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
