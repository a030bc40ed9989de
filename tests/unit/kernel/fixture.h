/* Programs, launches and footprints for the tests of the kernel analysis. */
#ifndef CLRACE_TESTS_KERNEL_FIXTURE_H
#define CLRACE_TESTS_KERNEL_FIXTURE_H

#include "base/array.h"
#include "kernel/kernel.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

enum { FIXTURE_BUFFER_SIZE = 1 << 20, FIXTURE_MAX_ARGUMENTS = 12, FIXTURE_MAX_WORDS = 16 };

struct fixture_launch {
    struct kernel_launch launch;
    struct kernel_argument arguments[FIXTURE_MAX_ARGUMENTS];
    struct kernel_image images[FIXTURE_MAX_ARGUMENTS];
    uint32_t words[FIXTURE_MAX_ARGUMENTS][FIXTURE_MAX_WORDS];
};

/* cmocka's setup and teardown. The state is a struct kernel_analyzer. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

struct trace_bytes fixture_bytes(const char *text);
struct kernel_program *fixture_source(struct kernel_analyzer *analyzer, const char *source);
struct kernel_program *fixture_build(struct kernel_analyzer *analyzer, const char *source,
                                     const char *options);
/* Fails the test if the kernel has an obstacle. */
struct kernel_code *fixture_code(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                 const char *name);

/* Reads "GLOBAL[/LOCAL][+OFFSET] ARGUMENT...", with sizes such as 64 or 16x16. An argument is
 * buffer[:SIZE[:SLACK]], same[:OFFSET] for the first argument's memory, image:WxH,
 * local[:SIZE], read-only, write-only, null,
 * or 32-bit numbers such as 5 or 1,2.5. */
const struct kernel_launch *fixture_launch(struct fixture_launch *launch, const char *text);

/* Sets a flag in `bytes` for each byte of the region. */
void fixture_paint(const struct region *region, uint8_t flag, uint8_t *bytes);
/* A byte per byte of the argument: its certain uses, and four bits up its possible ones. */
uint8_t *fixture_map(struct kernel_code *code, const struct kernel_launch *launch, size_t argument);
/* Such as "reads 8 in 0..7, may write 4 in 16..19", or "nothing". The caller frees it. */
char *fixture_describe(struct kernel_code *code, const struct kernel_launch *launch,
                       size_t argument);
void fixture_assert_footprint(struct kernel_code *code, const char *launch, size_t argument,
                              const char *expected);

#endif
