/* Launches for the executor's tests, written as text. */
#ifndef CLRACE_TESTS_EXECUTE_SKETCH_H
#define CLRACE_TESTS_EXECUTE_SKETCH_H

#include "fixture.h"
#include "kernel/execute/execute.h"

struct sketch {
    struct execute_launch launch;
    struct execute_argument arguments[FIXTURE_MAX_ARGUMENTS];
    struct execute_object objects[FIXTURE_MAX_ARGUMENTS];
    struct execute_storage storages[FIXTURE_MAX_ARGUMENTS];
    struct execute_span unset[FIXTURE_MAX_ARGUMENTS];
    uint32_t *words[FIXTURE_MAX_ARGUMENTS]; /* by argument */
};

struct sketch_tools {
    struct kernel_analyzer *analyzer;
    struct executor *executor;
};

/* cmocka's setup and teardown. The state is a struct sketch_tools. */
int sketch_setup(void **state);
int sketch_teardown(void **state);
#define SKETCH_TEST(test) cmocka_unit_test_setup_teardown(test, sketch_setup, sketch_teardown)

/* Reads "GLOBAL[/LOCAL][+OFFSET] ARGUMENT...", with sizes such as 64 or 16x16. Memory is counted in
 * 32-bit words. An argument is one of
 *
 *     5  1,2.5          a value
 *     [1,2,3]           a buffer with these words
 *     zeros:N ramp:N    one of N words that are 0, or their index
 *     random:N reals:N  one of seeded bits, or of floats from -8 to 8
 *     unset:N absent:N  one that nothing has written, or that was not captured
 *     same:K            the object of argument K
 *     part:K:FROM:N     a sub-buffer of it
 *     local:N null sampler:BITS
 *
 * A buffer may end in /ro, /wo, /svm (at address 0x10000000 times its number from 1) or /WxH, for
 * an image of four bytes a texel. The words steps=N, turns=N and sub=N set two limits and the
 * sub-group size. */
struct sketch *sketch_read(const char *text);
void sketch_free(struct sketch *sketch);
const struct execute_result *sketch_run(const struct sketch_tools *tools, const char *source,
                                        const char *options, const struct sketch *sketch);

/* Such as "race out no-fence, bounds in (inexact)", "silent" or "unchecked: WHY". The caller frees
 * each of these. */
char *sketch_hazards(const struct execute_result *result);
/* Such as "0..15 32..35+8x4", in bytes; "nothing" for none. */
char *sketch_spans(struct execute_spans spans);
/* All of the result, as text that is equal for equal results. */
char *sketch_digest(const struct execute_result *result, const struct execute_launch *launch);

#endif
