#include "base/files.h"
#include "target.h"
#include "unit.h"

#include <clrace/capture.h>
#include <fcntl.h>

static void senseless_traces_are_analysed(void **state)
{
    (void)state;
    struct random random = random_seeded(3);
    for (int i = 0; i < 400; i++) {
        uint8_t recipe[3000];
        for (size_t at = 0; at < sizeof recipe; at++)
            recipe[at] = (uint8_t)random_below(&random, 256);
        LLVMFuzzerTestOneInput(recipe, sizeof recipe);
    }
    /* Otherwise the recipes no longer reach the rules. */
    assert_true(fuzz_finding_count > 400);
}

/* Changes one byte at a time among those from `first` on. */
static void mutate_sample(const char *path, size_t first, uint32_t count)
{
    enum { ROUNDS = 200 };
    struct random random = random_seeded(4);
    size_t size;
    char *bytes = files_read(open(path, O_RDONLY | O_CLOEXEC), 1 << 20, &size);
    for (int i = 0; i < ROUNDS; i++) {
        char *byte = &bytes[first + random_below(&random, count)], before = *byte;
        *byte = (char)random_below(&random, 256);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
        *byte = before;
    }
    free(bytes);
}

static void changed_files_get_past_their_checksums(void **state)
{
    (void)state;
    mutate_sample(FORMATS_FOLDER "/version-2.clrace", 2 * FORMAT_ALIGNMENT, 1000);
    assert_true(fuzz_step_count > 5000);
    mutate_sample(FORMATS_FOLDER "/version-2.clrace.data", CAPTURE_FIRST_OFFSET, 250);
    assert_true(fuzz_capture_count > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(senseless_traces_are_analysed),
                                       cmocka_unit_test(changed_files_get_past_their_checksums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
