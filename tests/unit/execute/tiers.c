/* Holds the two tiers against each other, on seeded kernels whose addresses need no data. A run
 * must show each error of the first tier, and nothing under a rule that the first tier has settled.
 *
 *     test_execute_tiers [PROGRAMS] */
#include "sketch.h"

#include <glib.h>

enum { KERNELS = 24, STATEMENTS = 4, WORDS = 40 };

static uint32_t program_count = 2;

/* In these, I stands for an index, C for a condition, N for a small number and S for a statement.
 */
static const char *const indexes[] = {
    "l",           "l",     "l",     "l",     "g",     "g", "g",         "7 - l",         "l ^ N",
    "(l + N) % 8", "l + N", "l / 2", "2 * l", "g + n", "N", "g - l + N", "min(l + N, 7)", "l & 3",
    "g * 2 + N"};
static const char *const conditions[] = {"l < N",      "l == N",     "g < n",     "g % 2",
                                         "l + N < 8",  "l >= N",     "n > N",     "g - l == 8",
                                         "l % 4 == N", "g == N + 6", "l && g < n"};
static const char *const statements[] = {
    "a[I] = g;\n",
    "a[g] += v;\n",
    "v += a[I];\n",
    "v += b[I];\n",
    "tile[I] = g;\n",
    "v += tile[I];\n",
    "spare[I] = g;\n",
    "v += spare[I];\n",
    "own[(I) % 5] = g;\n",
    "v += own[(I) % 4];\n",
    "atomic_inc(a + (I));\n",
    "atomic_inc(tile + (I));\n",
    "v += rows[l % 2][(I) % 5];\n",
    "vstore2((int2)g, I, a);\n",
    "v += vload2(0, tile + (I)).y;\n",
    "((global char *)a)[I] = g;\n",
    "barrier(1);\n",
    "barrier(2);\n",
    "barrier(3);\n",
    "if (C) {\nS}\n",
    "if (C) {\nS}\n",
    "if (C) {\nS}\n",
    "if (C) {\nS} else {\nS}\n",
    "if (C)\nreturn;\n",
    "for (int i = 0; i < N; i++) {\nSS}\n",
    "for (int i = l; i < n; i += 8)\nspare[i] = 1;\nbarrier(1);\n",
    "for (int i = 4; i; i /= 2) {\nif (l < i)\ntile[l] += tile[l + i];\nS}\n"};

#define PICK(random, list) (list)[random_below(random, COUNT_OF(list))]

static void expand(GString *text, struct random *random, const char *pattern)
{
    for (; *pattern; pattern++)
        if (*pattern == 'N')
            g_string_append_printf(text, "%u", random_below(random, 4));
        else if (*pattern == 'I')
            expand(text, random, PICK(random, indexes));
        else if (*pattern == 'C')
            expand(text, random, PICK(random, conditions));
        else if (*pattern == 'S')
            expand(text, random, PICK(random, statements));
        else
            g_string_append_c(text, *pattern);
}

static char *invent(uint32_t seed)
{
    struct random random = random_seeded(seed);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "kernel void k%u(global int *a, global int *b, global int *out, int n)\n{\n"
                    "local int tile[8], spare[12], rows[2][4];\n"
                    "int g = get_global_id(0), l = get_local_id(0), v = 1, own[4];\n"
                    "own[0] = own[1] = own[2] = tile[l] = rows[l / 4][l %% 4] = 1;\nbarrier(1);\n",
                    seed);
    for (unsigned i = 0; i < STATEMENTS; i++)
        expand(text, &random, "S");
    g_string_append(text, "out[g] = v;\n}\n");
    return g_string_free(text, false);
}

static rule_set rules_of_run(const struct execute_result *result)
{
    static const enum rule rules[] = {[EXECUTE_OUT_OF_BOUNDS] = RULE_OUT_OF_BOUNDS,
                                      [EXECUTE_INNER_INDEX] = RULE_OUT_OF_BOUNDS,
                                      [EXECUTE_UNINITIALIZED] = RULE_UNINITIALIZED_READ,
                                      [EXECUTE_RACE] = RULE_WORK_ITEM_RACE,
                                      [EXECUTE_DIVERGENCE] = RULE_BARRIER_DIVERGENCE};
    rule_set found = 0;
    assert_null(result->unchecked);
    for (size_t i = 0; i < result->hazard_count; i++)
        found |= RULE_BIT(rules[result->hazards[i].kind]);
    return found;
}

/* What follows a divergence or an overrun is undefined, so either tier may keep quiet about it. */
static bool agree(struct kernel_verdict verdict, rule_set found)
{
    rule_set errors = 0, noticed = 0;
    for (size_t i = 0; i < verdict.count; i++) {
        noticed |= RULE_BIT(verdict.hazards[i].rule);
        errors |= verdict.hazards[i].proven ? RULE_BIT(verdict.hazards[i].rule) : 0;
    }
    for (size_t i = 0; i < verdict.question_count; i++)
        noticed |= verdict.questions[i].rules;
    rule_set undefined = RULE_BIT(RULE_BARRIER_DIVERGENCE) | RULE_BIT(RULE_OUT_OF_BOUNDS);
    return errors & found & undefined || (!(errors & ~found) && !(found & ~noticed));
}

/* Gives how many launches were settled as sound. */
static unsigned compare_program(const struct sketch_tools *tools, uint32_t first_seed)
{
    char *sources[KERNELS + 1] = {0};
    for (uint32_t i = 0; i < KERNELS; i++)
        sources[i] = invent(first_seed + i);
    char *whole = g_strjoinv("", sources);
    struct kernel_program *program = fixture_build(tools->analyzer, whole, "-w");
    unsigned settled = 0;
    for (uint32_t i = 0; i < 2 * KERNELS; i++) {
        const char *shape = i % 2 ? "8/8" : "24/8";
        char name[16], arguments[64], data[64];
        snprintf(name, sizeof name, "k%u", first_seed + i / 2);
        snprintf(arguments, sizeof arguments, "%s buffer:%d buffer:%d buffer:%d 11", shape,
                 4 * WORDS, 4 * WORDS, 4 * WORDS);
        snprintf(data, sizeof data, "%s zeros:%d zeros:%d zeros:%d 11", shape, WORDS, WORDS, WORDS);
        struct kernel_code *code = fixture_code(tools->analyzer, program, name);
        struct sketch *sketch = sketch_read(data);
        const struct execute_result *result = executor_run(tools->executor, code, &sketch->launch);
        struct fixture_launch launch;
        struct kernel_verdict verdict = kernel_check(code, fixture_launch(&launch, arguments));
        if (!agree(verdict, rules_of_run(result)))
            fail_msg("%s gives %s:\n%s", shape, sketch_hazards(result), sources[i / 2]);
        settled += !verdict.count && !verdict.question_count;
        sketch_free(sketch);
    }
    for (uint32_t i = 0; i < KERNELS; i++)
        free(sources[i]);
    free(whole);
    return settled;
}

static void a_run_confirms_the_verdict(void **state)
{
    unsigned settled = 0;
    for (uint32_t i = 0; i < program_count; i++)
        settled += compare_program(*state, i * KERNELS);
    print_message("%u of %u launches were settled as sound\n", settled,
                  2 * KERNELS * program_count);
    assert_in_range(settled, 1, 2 * KERNELS * program_count - 1);
}

int main(int argc, char **argv)
{
    if (argc == 2)
        program_count = (uint32_t)strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {SKETCH_TEST(a_run_confirms_the_verdict)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
