/* A footprint or a verdict that is moved must be the one that following the launch gives. */
#include "fixture.h"

enum { SIZE = 1 << 14, LAUNCHES = 450 };

static const char *const bodies[] = {
    "a[by + i] += 1;",
    "a[i] = a[i + 1];",
    "a[3000 - by - 2 * i] = 0;",
    "if (by + i < n) a[by + i] = 0;",
    "if (i < by) a[i] = 0;",
    "a[by + i] = a[0];",
    "a[by + i] = a[2 * by + i];",
    "a[(by + i) % 1024] = 0;",
    "a[(by + i) / 2] = 0;",
    "a[by * i] = 0;",
    "a[(uchar)(by + i)] = 0;",
    "a[min(by + i, n)] = 0;",
    "a[(by & 1024) + by + i] = 0;",
    "if (by != 1500) a[by + i] = 0;",
    "if (by > 1500 && by < 2000) a[by + i + 16] = 0; else a[by + i] = 0;",
    "for (int k = by; k < by + 3; k++) a[k + 8 * i] = 0;",
    "for (int k = 0; k < by / 500; k++) a[by + k] = 0;",
    "if (by + (b[i] & 63) < n) a[by + i] = 0;",
    "a[by + (b[i] & 3)] = 0;",
    "(by < n ? a : b)[by + i] = 0;",
    "int at[2] = {by, 0}; a[at[i & 1] + i] = 0;",
    "a[as_ushort2(by).x + i] = 0;",
    "a[(int)(by * 0.5f) + i] = 0;",
    "a[get_global_offset(0) + by + get_local_id(0)] = 0;",
    "a[by.at[i >> 20] + i] = 0;",
    "atomic_cmpxchg(a + by + i, 0, 1);",
    "a[by + i] = b[2 * by + i];",
    "a[by + i] = a[1500];",
    "a[by + i] = 0; if (by == 1500) a[0] = i;",
    "local int t[2000]; t[by + get_local_id(0)] = 0; a[by + i] = 0;",
    "local int t[8]; if (!get_local_id(0)) t[0] = 1; barrier(by < 1500); a[by + i] = t[0];",
    "int own[2]; own[0] = 1; a[by + i] = own[by >= 1500];",
    "int own; if (by != 1500) own = i; a[by + i] = own + 1;",
    "((global struct one *)a)[by + i].at[by == 1500] = 0;"};

static uint64_t digest_of_verdict(struct kernel_code *code, const struct kernel_launch *launch)
{
    struct kernel_verdict verdict = kernel_check(code, launch);
    uint64_t found = 0, open = 0;
    for (size_t i = 0; i < verdict.count; i++)
        found |= RULE_BIT(verdict.hazards[i].rule);
    for (size_t i = 0; i < verdict.question_count; i++)
        open |= verdict.questions[i].rules;
    /* Which launches get a sample for races depends on those before. */
    rule_set races = RULE_BIT(RULE_WORK_ITEM_RACE);
    return (found & ~races) << 32 | open | (found & races);
}

static void assert_same_answers(struct kernel_code *moved, struct kernel_code *followed,
                                const char *text, const char *body)
{
    struct fixture_launch launch, unlike;
    uint8_t *given = fixture_map(moved, fixture_launch(&launch, text), 0);
    uint8_t *expected = fixture_map(followed, &launch.launch, 0);
    if (memcmp(given, expected, SIZE) != 0)
        fail_msg("%s differs for %s", body, text);
    struct kernel_footprint footprint = kernel_footprint(moved, &launch.launch, 0);
    for (size_t i = 0; i < footprint.count; i++)
        assert_in_range(region_end(&footprint.accesses[i].region), 1, SIZE);
    if (digest_of_verdict(moved, &launch.launch) != digest_of_verdict(followed, &launch.launch))
        fail_msg("the verdict on %s differs for %s", body, text);
    free(given);
    free(expected);
    /* A new size in between, so that no two launches in a row differ in one number alone. */
    static unsigned size = SIZE;
    char other[64];
    snprintf(other, sizeof other, "1 buffer:%u buffer 0 0", ++size);
    kernel_footprint(followed, fixture_launch(&unlike, other), 0);
    kernel_check(followed, &unlike.launch);
}

/* Near the start first, so that there is a proof; then across the end, then anywhere. */
static int value_at(int turn)
{
    if (turn < 240)
        return turn < 200 ? 300 + turn : SIZE / 4 - 230 + turn;
    return turn % 50 == 0 ? 1500 : turn * 7919 % 4400 - 150;
}

static struct kernel_program *build_all(struct kernel_analyzer *analyzer)
{
    char *source = alloc_string("struct one { int at[1]; };\n");
    for (size_t i = 0; i < 2 * COUNT_OF(bodies); i++) {
        char *longer = alloc_format(
            "%skernel void k%zu(global int *a, global int *b, %s by, int n)\n"
            "{ int i = get_global_id(0); %s }\n",
            source, i, strstr(bodies[i / 2], "by.at") ? "struct one" : "int", bodies[i / 2]);
        free(source);
        source = longer;
    }
    struct kernel_program *program = fixture_build(analyzer, source, "");
    free(source);
    return program;
}

static void moved_answers_are_the_followed_ones(void **state)
{
    struct kernel_program *program = build_all(*state);
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct kernel_code *twins[2];
        char text[80];
        for (size_t twin = 0; twin < 2; twin++) {
            snprintf(text, sizeof text, "k%zu", 2 * i + twin);
            twins[twin] = fixture_code(*state, program, text);
        }
        for (int turn = 0; turn < 2 * LAUNCHES; turn++) {
            int value = value_at(turn % LAUNCHES);
            if (turn < LAUNCHES)
                snprintf(text, sizeof text, "10/4 buffer:%d buffer %d 2500", SIZE, value);
            else
                snprintf(text, sizeof text, "8+%d buffer:%d buffer 9 2500", abs(value), SIZE);
            assert_same_answers(twins[0], twins[1], text, bodies[i]);
        }
    }
}

static uint64_t key_of(struct kernel_code *code, const char *text)
{
    struct fixture_launch launch;
    return kernel_footprints_key(code, fixture_launch(&launch, text));
}

static void the_key_holds_only_what_moves_a_footprint(void **state)
{
    struct kernel_code *code =
        fixture_code(*state,
                     fixture_build(*state,
                                   "kernel void k(global int *a, int by, int value)\n"
                                   "{ a[by + get_global_id(0)] = value; }",
                                   ""),
                     "k");
    uint64_t key = key_of(code, "8 buffer 1 2");
    assert_true(key == key_of(code, "8 buffer 1 3"));
    assert_true(key != key_of(code, "8 buffer 2 2"));
    assert_true(key != key_of(code, "9 buffer 1 2"));
    assert_true(key != key_of(code, "8+1 buffer 1 2"));
    assert_true(key != key_of(code, "8 buffer:16 1 2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(moved_answers_are_the_followed_ones),
                                       FIXTURE_TEST(the_key_holds_only_what_moves_a_footprint)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
