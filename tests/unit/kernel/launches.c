/* Witnesses, and what is remembered from one launch to the next. */
#include "fixture.h"

static struct kernel_code *compile(struct kernel_analyzer *analyzer, const char *source)
{
    return fixture_code(analyzer, fixture_build(analyzer, source, ""), "k");
}

static struct kernel_verdict check(struct kernel_code *code, const char *text)
{
    struct fixture_launch launch;
    return kernel_check(code, fixture_launch(&launch, text));
}

static void assert_witness(const struct kernel_witness *witness, const char *role, uint32_t line,
                           const char *detail)
{
    assert_string_equal(witness->role, role);
    assert_int_equal(witness->place->line, line);
    assert_string_equal(witness->detail, detail);
}

static void names_the_work_items_at_a_barrier(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(int n) {\n"
                                               "    if (get_global_id(0) >= n)\n"
                                               "        return;\n"
                                               "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                               "}\n");
    for (int n = 1; n < 300; n++) {
        char launch[32], detail[80];
        snprintf(launch, sizeof launch, "1024/64 %d", n);
        snprintf(detail, sizeof detail,
                 "in group %d, work-item %d reaches it and work-item %d does not", n / 64,
                 n / 64 * 64, n);
        struct kernel_verdict verdict = check(code, launch);
        assert_int_equal(verdict.count, n % 64 != 0);
        if (!verdict.count)
            continue;
        assert_witness(&verdict.hazards->witnesses[0], "barrier", 4, detail);
        assert_witness(&verdict.hazards->witnesses[1], "branch", 2, "where they part");
    }
}

static void notices_a_late_launch_in_place(void **state)
{
    struct kernel_code *code =
        compile(*state, "kernel void k(global int *in, global int *out, int by) {\n"
                        "    int v = in[get_global_id(0) + by];\n"
                        "    out[get_global_id(0)] = v;\n"
                        "}\n");
    for (int by = 0; by < 200; by++) {
        char launch[32];
        snprintf(launch, sizeof launch, "8/4 buffer buffer %d", by);
        assert_int_equal(check(code, launch).count, 0);
    }
    for (int repeat = 0; repeat < 2; repeat++) {
        struct kernel_verdict verdict = check(code, "8/4 buffer same:8 9");
        assert_int_equal(verdict.count, 1);
        assert_non_null(strstr(verdict.hazards->fix, "separate buffers"));
        assert_witness(&verdict.hazards->witnesses[0], "write", 3,
                       "work-item 7 in group 1, argument 1 'out', bytes 28..31");
        assert_witness(&verdict.hazards->witnesses[1], "read", 2,
                       "work-item 0 in group 0, argument 0 'in', bytes 36..39");
        assert_int_equal(check(code, "8/4 buffer buffer 9").count, 0);
    }
}

static void advises_waiting_for_a_copy(void **state)
{
    struct kernel_code *code =
        compile(*state, "kernel void k(global int *a, local int *tile) {\n"
                        "    event_t e = async_work_group_copy(tile, a + 8, 4, 0);\n"
                        "    a[get_local_id(0)] = tile[get_local_id(0)];\n"
                        "    wait_group_events(1, &e);\n"
                        "}\n");
    struct kernel_verdict verdict = check(code, "4/4 buffer local");
    assert_int_equal(verdict.count, 1);
    assert_non_null(strstr(verdict.hazards->fix, "wait_group_events()"));
    assert_witness(&verdict.hazards->witnesses[0], "write", 2,
                   "the copy in group 0, argument 1 'tile', bytes 4..7");
}

static void names_the_access_that_it_cannot_judge(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(global int *in, global int *a) {\n"
                                               "    a[in[get_global_id(0)]] = 1;\n"
                                               "}\n");
    struct kernel_verdict verdict = check(code, "8 buffer buffer");
    assert_int_equal(verdict.question_count, 1);
    char *text = open_question_phrase(verdict.questions);
    assert_string_equal(
        text, "work-item-race and out-of-bounds cannot judge the write of argument 1 'a' at "
              "<source>:2 in kernel k, as its address depends on data in memory");
    free(text);
    assert_int_equal(check(code, "1 buffer buffer").questions->rules, RULE_BIT(RULE_OUT_OF_BOUNDS));
}

static void names_the_first_work_item_out_of_bounds(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(global int *a, int by) {\n"
                                               "    a[(int)get_global_id(0) + by] = 1;\n"
                                               "}\n");
    assert_witness(
        check(code, "1024/64 buffer:4000 0").hazards->witnesses, "write", 2,
        "work-item 1000 in group 15, argument 0 'a', bytes 4000..4003 of 4000, index 1000 of 1000");
    assert_witness(
        check(code, "1024/64 buffer -3").hazards->witnesses, "write", 2,
        "work-item 2 in group 0, argument 0 'a', bytes -4..-1 of 1048576, index -1 of 262144");
}

static void gives_one_hazard_for_one_missing_barrier(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(global int *a) {\n"
                                               "    local int x[64], y[64];\n"
                                               "    int me = get_local_id(0);\n"
                                               "    for (int turn = 0; turn < 2; turn++) {\n"
                                               "        x[me] = turn;\n"
                                               "        y[me] = turn;\n"
                                               "        if (turn == 1) continue;\n"
                                               "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                               "        a[me] += x[me ^ 1];\n"
                                               "        a[me] += x[me ^ 2] + y[me ^ 1];\n"
                                               "    }\n"
                                               "}\n");
    struct kernel_verdict verdict = check(code, "64/64 buffer");
    assert_int_equal(verdict.count, 1);
    assert_witness(verdict.hazards->witnesses, "write", 5,
                   "work-item 0 in group 0, local 'x', bytes 0..3, in the loop's next turn");
}

static void caches_footprints_by_all_that_matters(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(global char *a, int at) {\n"
                                               "    for (int i = 0; i < 100; i++)\n"
                                               "        a[at + i + get_global_id(0)] = 0;\n"
                                               "}\n");
    for (int repeat = 0; repeat < 2; repeat++) {
        fixture_assert_footprint(code, "1 buffer:200 0", 0, "writes 100 in 0..99");
        fixture_assert_footprint(code, "1 buffer:200 5", 0, "writes 100 in 5..104");
        fixture_assert_footprint(code, "2 buffer:200 0", 0, "writes 101 in 0..100");
        fixture_assert_footprint(code, "1+2 buffer:200 0", 0, "writes 100 in 2..101");
        fixture_assert_footprint(code, "1 buffer:50 0", 0, "writes all");
        fixture_assert_footprint(code, "1 buffer:200:8 0", 0, "writes 100 in 8..107");
    }
}

static void keeps_a_huge_launch_to_a_few_regions(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(global int *a, uint width) {\n"
                                               "    size_t i = get_global_id(0);\n"
                                               "    if (i < 3999999999)\n"
                                               "        a[i / width * 2 * width + i % width] = 0;\n"
                                               "}\n");
    struct fixture_launch launch;
    struct kernel_footprint footprint = kernel_footprint(
        code, fixture_launch(&launch, "4000000000/256 buffer:99000000000 4096"), 0);
    assert_in_range(footprint.count, 1, 4);
    for (size_t i = 0; i < footprint.count; i++)
        assert_null(footprint.accesses[i].doubt);
}

static void has_no_doubt_once_every_component_is_assigned(void **state)
{
    struct kernel_code *code =
        compile(*state, "kernel void k(global int4 *a) {\n"
                        "    a += get_global_id(1) * 99 + get_global_id(0);\n"
                        "    a->x = 1;\n"
                        "    a->yzw = 2;\n"
                        "}\n");
    struct fixture_launch launch;
    struct kernel_footprint footprint =
        kernel_footprint(code, fixture_launch(&launch, "8x8 buffer"), 0);
    assert_int_equal(footprint.count, 2);
    assert_true(!footprint.accesses[0].doubt && !footprint.accesses[1].doubt);
}

static void takes_impossible_launches_calmly(void **state)
{
    struct kernel_code *code = compile(*state, "kernel void k(global int *a, long n) {\n"
                                               "    if (get_local_id(0) < n) barrier(0);\n"
                                               "    a[get_global_id(0) * n] = 0;\n"
                                               "}\n");
    const char *const launches[] = {"18446744073709551615x7 buffer:64 1,0", "4 buffer:64",
                                    "4 buffer:64 1", "4/18446744073709551615 buffer:64 1,0"};
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        fixture_assert_footprint(code, launches[i], 0, "may write all");
        struct kernel_verdict verdict = check(code, launches[i]);
        for (size_t k = 0; k < verdict.count; k++)
            assert_false(verdict.hazards[k].proven);
    }
}

static void knows_how_far_atomics_order(void **state)
{
    enum { NONE, GROUP = KERNEL_SCOPE_WORK_GROUP, DEVICE, ALL };
    static const struct {
        const char *call;
        int releases, acquires;
    } kernels[] = {
        {"atomic_inc((global int *)a)", NONE, NONE},
        {"atomic_store_explicit(a, 1, memory_order_relaxed)", NONE, NONE},
        {"atomic_store(a, 1)", DEVICE, NONE},
        {"atomic_load_explicit(a, memory_order_acquire, memory_scope_all_svm_devices)", NONE, ALL},
        {"atomic_fetch_add_explicit(a, 1, memory_order_release, memory_scope_work_group)", GROUP,
         NONE},
        {"atomic_compare_exchange_weak_explicit(a, &n, 1, memory_order_acquire, "
         "memory_order_relaxed)",
         NONE, DEVICE},
        {"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, n, memory_scope_all_svm_devices)", ALL,
         ALL}};
    char source[2048] = "";
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        snprintf(source + strlen(source), sizeof source - strlen(source),
                 "kernel void k%zu(global atomic_int *a, int n) { %s; }\n", i, kernels[i].call);
    struct kernel_program *program = fixture_build(*state, source, "-cl-std=CL2.0");
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        const char name[] = {'k', (char)('0' + i), '\0'};
        const struct kernel_summary *summary = kernel_summary(fixture_code(*state, program, name));
        assert_int_equal(summary->releases, kernels[i].releases);
        assert_int_equal(summary->acquires, kernels[i].acquires);
    }
}

static void knows_what_steers_its_accesses(void **state)
{
    struct kernel_program *program =
        fixture_build(*state,
                      "kernel void fixed(global float *a) { a[1] = sin(a[0]); }\n"
                      "kernel void loaded(global float *a) { a[(int)floor(a[0])] = 1; }\n"
                      "kernel void rounded(global float *a) { if (sin(a[0]) > 0) a[1] = 1; }\n",
                      "");
    const char *const names[] = {"fixed", "loaded", "rounded"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct kernel_summary *summary =
            kernel_summary(fixture_code(*state, program, names[i]));
        assert_int_equal(summary->is_steered_by_data, i > 0);
        assert_int_equal(summary->is_steered_inexactly, i > 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(names_the_work_items_at_a_barrier),
                                       FIXTURE_TEST(notices_a_late_launch_in_place),
                                       FIXTURE_TEST(advises_waiting_for_a_copy),
                                       FIXTURE_TEST(names_the_access_that_it_cannot_judge),
                                       FIXTURE_TEST(names_the_first_work_item_out_of_bounds),
                                       FIXTURE_TEST(gives_one_hazard_for_one_missing_barrier),
                                       FIXTURE_TEST(caches_footprints_by_all_that_matters),
                                       FIXTURE_TEST(keeps_a_huge_launch_to_a_few_regions),
                                       FIXTURE_TEST(has_no_doubt_once_every_component_is_assigned),
                                       FIXTURE_TEST(knows_how_far_atomics_order),
                                       FIXTURE_TEST(knows_what_steers_its_accesses),
                                       FIXTURE_TEST(takes_impossible_launches_calmly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
