#include "target.h"
#include "unit.h"

#include <clrace/schedule.h>
#include <glib.h>

static const char sample[] = "gate:1a.2b.0.1-1A.3c.1.2:100:meet:bytes1=1a.4d.0.1+8+64, "
                             "HIDE:1a.2b.4294967295.1:10:x3,turn:1.1.0.1-1.2.b.1-1.3.0.1:5\r\n";

static void damaged_schedules_are_read_or_refused(void **state)
{
    (void)state;
    static const char letters[] = "0123456789afgx.:-,+= \n\xff";
    struct random random = random_seeded(1);
    for (int round = 0; round < 20000; round++) {
        GString *text = g_string_new(sample);
        for (uint32_t count = 1 + random_below(&random, 3); count > 0; count--) {
            gssize at = random_below(&random, (uint32_t)text->len);
            g_string_erase(text, at, random_below(&random, 2));
            for (uint32_t added = random_below(&random, 3); added > 0; added--)
                g_string_insert_c(text, at, letters[random_below(&random, sizeof letters - 1)]);
        }
        LLVMFuzzerTestOneInput((const uint8_t *)text->str, text->len);
        g_string_free(text, TRUE);
    }
    assert_true(fuzz_finding_count > 1000);
}

static void each_part_is_read(void **state)
{
    (void)state;
    static struct schedule_step steps[SCHEDULE_MOST_STEPS];
    size_t count;
    assert_null(schedule_parse(&(const char *){sample}, steps, &count));
    assert_int_equal(count, 3);
    assert_memory_equal(&steps[0].calls[1], (&(struct call_name){0x1a, 0x3c, 1, 2}),
                        sizeof(struct call_name));
    assert_true(steps[0].meets && steps[0].bytes.offset == 8 && steps[0].bytes.size == 64);
    assert_true(steps[1].kind == STEP_HIDE && steps[1].repeats == 3 && steps[1].patience_ms == 10);
    assert_int_equal(steps[2].call_count, 3);
    assert_string_equal(schedule_name_text(steps[2].calls[1]).text, "1.2.b.1");
}

static void limits_are_kept(void **state)
{
    (void)state;
    static struct schedule_step steps[SCHEDULE_MOST_STEPS];
    static const char *const refused[] = {"watch:1.1.0.0:1", "watch:1.1.0.1:86400001",
                                          "watch:100000000.1.0.1:1", "gate:1.1.0.1:1",
                                          "watch:1.1.0.18446744073709551617:1"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_non_null(schedule_parse(&(const char *){refused[i]}, steps, &(size_t){0}));
    GString *text = g_string_new("watch:1.1.0.1:1");
    for (int count = 1; count <= SCHEDULE_MOST_STEPS + 1; count++) {
        const char *expected = schedule_parse(&(const char *){text->str}, steps, &(size_t){0});
        assert_int_equal(expected == NULL, count <= SCHEDULE_MOST_STEPS);
        g_string_append(text, ",watch:1.1.0.1:1");
    }
    g_string_free(text, TRUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_schedules_are_read_or_refused),
                                       cmocka_unit_test(each_part_is_read),
                                       cmocka_unit_test(limits_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
