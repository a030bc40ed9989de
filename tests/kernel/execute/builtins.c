/* Holds the executor's built-in functions against the driver's, on edge values and seeded ones.
 *
 *     execute_builtins [all] */
#include "driver.h"
#include "kernel/compile/text.h"

#include <float.h>
#include <math.h>

enum { ITEMS = 256, SLOTS = 128, MAX_LANES = 4, OPERANDS = 3 };

/* As in builtins.cl. */
struct slot {
    uint32_t line, lane_size, lanes;
    int32_t ulps;
    uint8_t padding[16];
    union {
        uint8_t bytes[32];
        float floats[8];
        double doubles[4];
    };
};

static bool lane_agrees(const struct slot *ours, const struct slot *theirs, uint32_t lane)
{
    if (ours->ulps < 0)
        return !memcmp(ours->bytes + lane * ours->lane_size, theirs->bytes + lane * ours->lane_size,
                       ours->lane_size);
    bool is_wide = ours->lane_size == sizeof(double);
    double a = is_wide ? ours->doubles[lane] : ours->floats[lane];
    double b = is_wide ? theirs->doubles[lane] : theirs->floats[lane];
    double ulp = fmax(fabs(a), is_wide ? DBL_MIN : FLT_MIN) * (is_wide ? DBL_EPSILON : FLT_EPSILON);
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= ours->ulps * ulp;
}

static bool agrees(const struct slot *ours, const struct slot *theirs)
{
    for (uint32_t lane = 0; lane < ours->lanes; lane++)
        if (!lane_agrees(ours, theirs, lane))
            return false;
    return ours->line == theirs->line;
}

static size_t count_differences(const struct slot *ours, const struct slot *theirs,
                                const char *options)
{
    size_t wrong = 0;
    assert_true(ours->line);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        size_t item = 0;
        while (item < ITEMS && agrees(&ours[item * SLOTS + slot], &theirs[item * SLOTS + slot]))
            item++;
        if (item < ITEMS && ++wrong)
            print_error("builtins.cl:%u differs in item %zu with %s\n", ours[slot].line, item,
                        options);
    }
    return wrong;
}

/* The first items have every pair of edge values as their first two operands. */
static size_t edge_for(size_t index, size_t lanes, size_t edges)
{
    size_t item = index / lanes / OPERANDS, operand = index / lanes % OPERANDS;
    return item >= edges * edges
               ? edges
               : (operand == 1 ? item / edges : item + operand + index % lanes) % edges;
}

static void fill_integers(uint8_t *bytes, size_t size, size_t lanes)
{
    uint64_t top = UINT64_C(1) << (8 * size - 1);
    const uint64_t edges[] = {0, 1, 2, 33, top - 1, top, top + 1, UINT64_MAX - 1, UINT64_MAX};
    for (size_t i = 0; i < ITEMS * OPERANDS * lanes; i++)
        if (edge_for(i, lanes, COUNT_OF(edges)) < COUNT_OF(edges))
            memcpy(bytes + i * size, &edges[edge_for(i, lanes, COUNT_OF(edges))], size);
}

static void fill_reals(void *bytes, size_t size, size_t lanes)
{
    const double edges[] = {0, -0.0, 1, 1e-10, -1, 0.5, -2.5, 3, 1e10, INFINITY, -INFINITY, NAN};
    struct random random = random_seeded(1);
    for (size_t i = 0; i < ITEMS * OPERANDS * lanes; i++) {
        size_t edge = edge_for(i, lanes, COUNT_OF(edges));
        double value = edge < COUNT_OF(edges) ? edges[edge] : erand48(random.state) * 16 - 8;
        if (size == sizeof(float))
            ((float *)bytes)[i] = (float)value;
        else
            ((double *)bytes)[i] = value;
    }
}

static size_t compare(const struct sketch_tools *tools, const char *kind, const char *type,
                      size_t size, size_t lanes)
{
    char *source = text_read(KERNELS, SIZE_MAX).data;
    char *options = alloc_format("-w -DSLOTS=%d -D%s=%s -DLANES=%.0zu", SLOTS, kind, type,
                                 lanes == 1 ? 0 : lanes);
    char *launch =
        alloc_format("%d/1 zeros:%zu random:%d", ITEMS, ITEMS * SLOTS * sizeof(struct slot) / 4,
                     ITEMS * OPERANDS * MAX_LANES * 2);
    struct sketch *sketch = sketch_read(launch);
    if (!strcmp(kind, "INTEGER"))
        fill_integers((uint8_t *)sketch->words[1], size, lanes);
    else
        fill_reals(sketch->words[1], size, lanes);
    struct driver driver = driver_open(source, options);
    struct slot *theirs = driver_run(&driver, "k", sketch, 0, false);
    const struct execute_result *result = sketch_run(tools, source, options, sketch);
    char *hazards = sketch_hazards(result);
    assert_string_equal(hazards, "silent");
    size_t wrong = count_differences(result->outputs->bytes, theirs, options);
    driver_close(&driver);
    sketch_free(sketch);
    free(hazards);
    free(theirs);
    free(launch);
    free(options);
    free(source);
    return wrong;
}

/* The driver takes a second to compile each, so the later ones are tried only on request. */
static const struct variant {
    const char *kind, *type;
    size_t size, lanes;
} variants[] = {{"INTEGER", "char", 1, 2},   {"INTEGER", "ulong", 8, 1}, {"REAL", "float", 4, 1},
                {"OTHER", "float", 4, 4},    {"INTEGER", "uchar", 1, 1}, {"INTEGER", "short", 2, 4},
                {"INTEGER", "ushort", 2, 1}, {"INTEGER", "int", 4, 1},   {"INTEGER", "uint", 4, 2},
                {"INTEGER", "long", 8, 2},   {"REAL", "float", 4, 4},    {"REAL", "double", 8, 1},
                {"REAL", "double", 8, 2}};
static size_t variant_count = 4;

static void results_equal_the_drivers(void **state)
{
    size_t wrong = 0;
    for (const struct variant *at = variants; at < variants + variant_count; at++)
        wrong += compare(*state, at->kind, at->type, at->size, at->lanes);
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "all"))
        variant_count = COUNT_OF(variants);
    const struct CMUnitTest tests[] = {SKETCH_TEST(results_equal_the_drivers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
