/* Seeded random kernels: a sound one must give the driver's output in every pass and as SPIR-V, and
 * one with a fault the findings of Oclgrind.
 *
 *     execute_invented [KERNELS]
 *     execute_invented on-driver SEED FAULT    is what Oclgrind runs */
#include "driver.h"
#include "inventor.h"
#include "spirv.h"

#include <glib.h>

enum finding_kind { BOUNDS = 1, UNSET = 2, RACE = 4, DIVERGENCE = 8 };

static uint32_t kernel_count = 2;
static char *self;

static void *run_on_driver(const char *source, const char *options, const struct sketch *sketch)
{
    struct driver driver = driver_open(source, options);
    void *output = driver_run(&driver, "k", sketch, 0, false);
    driver_close(&driver);
    return output;
}

static void outputs_equal_the_drivers(void **state)
{
    const struct sketch_tools *tools = *state;
    char *options = invent_options();
    struct sketch *sketch = sketch_read(INVENTED_LAUNCH);
    for (uint32_t seed = 0; seed < kernel_count; seed++) {
        char *source = invent_kernel(seed, NO_FAULT);
        void *theirs = run_on_driver(source, options, sketch);
        struct kernel_program *programs[] = {fixture_build(tools->analyzer, source, options),
                                             spirv_build(tools->analyzer, source, options)};
        for (size_t i = 0; i < COUNT_OF(programs) && programs[i]; i++)
            if (!driver_agrees(tools, programs[i], "k", sketch, theirs))
                fail_msg("seed %u, from %s:\n%s", seed, i ? "SPIR-V" : "source", source);
        free(theirs);
        free(source);
    }
    sketch_free(sketch);
    free(options);
}

static unsigned findings_of_oclgrind(uint32_t seed, enum invented_fault fault)
{
    char *command =
        alloc_format("oclgrind --num-threads 1 --data-races --uniform-writes --uninitialized "
                     "--max-errors 100000 '%s' on-driver %u %d",
                     self, seed, fault);
    char *output, *errors;
    assert_true(g_spawn_command_line_sync(command, &output, &errors, NULL, NULL));
    unsigned found = (strstr(errors, "Invalid read") || strstr(errors, "Invalid write") ||
                              strstr(errors, "exceeds static array size")
                          ? BOUNDS
                          : 0) |
                     (strstr(errors, "ninitialized") ? UNSET : 0) |
                     (strstr(errors, "data race") ? RACE : 0) |
                     (strstr(errors, "divergence") ? DIVERGENCE : 0);
    free(command);
    free(output);
    free(errors);
    return found;
}

static unsigned findings_of(const struct execute_result *result)
{
    static const unsigned kinds[EXECUTE_ENDLESS_LOOP + 1] = {[EXECUTE_OUT_OF_BOUNDS] = BOUNDS,
                                                             [EXECUTE_INNER_INDEX] = BOUNDS,
                                                             [EXECUTE_UNINITIALIZED] = UNSET,
                                                             [EXECUTE_RACE] = RACE,
                                                             [EXECUTE_DIVERGENCE] = DIVERGENCE};
    unsigned found = 0;
    assert_null(result->unchecked);
    for (size_t i = 0; i < result->hazard_count; i++)
        found |= kinds[result->hazards[i].kind];
    return found;
}

static bool is_explained(unsigned ours, unsigned theirs)
{
    /* Oclgrind goes on to report what follows from a read out of bounds, or from a divergence. */
    if (ours & theirs & BOUNDS)
        theirs &= ~(unsigned)UNSET;
    if (ours & theirs & DIVERGENCE)
        theirs = DIVERGENCE;
    return ours == theirs;
}

static void findings_equal_oclgrinds(void **state)
{
    char *oclgrind = g_find_program_in_path("oclgrind");
    if (!oclgrind)
        skip();
    free(oclgrind);
    struct sketch *sketch = sketch_read(INVENTED_LAUNCH);
    unsigned all = 0, wrong = 0, silent = 0;
    for (uint32_t seed = 0; seed < FAULT_COUNT + 5 * (kernel_count - 1); seed++) {
        enum invented_fault fault = seed % FAULT_COUNT;
        char *source = invent_kernel(seed, fault);
        unsigned ours = findings_of(sketch_run(*state, source, "", sketch));
        unsigned theirs = findings_of_oclgrind(seed, fault);
        if (!is_explained(ours, theirs) && ++wrong)
            print_error("seed %u, fault %d: found %#x and not %#x\n", seed, fault, ours, theirs);
        all |= ours;
        silent += !ours;
        free(source);
    }
    sketch_free(sketch);
    print_message("%u of %u kernels were silent\n", silent, FAULT_COUNT + 5 * (kernel_count - 1));
    assert_int_equal(wrong, 0);
    assert_int_equal(all, BOUNDS | UNSET | RACE | DIVERGENCE);
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        char *source = invent_kernel((uint32_t)strtoul(argv[2], NULL, 10),
                                     (enum invented_fault)strtoul(argv[3], NULL, 10));
        struct sketch *sketch = sketch_read(INVENTED_LAUNCH);
        free(run_on_driver(source, "-w -cl-opt-disable", sketch));
        sketch_free(sketch);
        free(source);
        return 0;
    }
    self = argv[0];
    if (argc == 2)
        kernel_count = (uint32_t)strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {SKETCH_TEST(outputs_equal_the_drivers),
                                       SKETCH_TEST(findings_equal_oclgrinds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
