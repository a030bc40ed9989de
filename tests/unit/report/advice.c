#include "report/core/advice.h"
#include "fixture.h"

static const char *advice(enum fix_kind kind, const char *first, const char *second)
{
    struct finding race = fixture_race(first, second);
    finding_explain(&race, "a race", NULL,
                    (struct fix){.kind = kind,
                                 .subject = "subject",
                                 .first = {"launch", "queue 1", race.sites.items[0].stack},
                                 .second = {"read", "queue 2", race.sites.items[1].stack}});
    char *text = advice_for(&race);
    const char *kept = fixture_text(text);
    free(text);
    finding_clear(&race);
    return kept;
}

static const char boost[] = "transform /usr/include/boost/compute/transform.hpp:70, main a.c:1";

static void every_kind_of_fix_has_words(void **state)
{
    (void)state;
    for (enum fix_kind kind = FIX_ADVICE + 1; kind < FIX_KIND_COUNT; kind++) {
        const char *const texts[] = {advice(kind, "main a.c:1", "main a.c:2"),
                                     advice(kind, boost, "main a.c:2")};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            assert_int_equal(texts[i][strlen(texts[i]) - 1], '.');
            assert_lacks(texts[i], "{");
        }
    }
}

static void a_call_within_a_library_is_fixed_at_the_users_line(void **state)
{
    (void)state;
    const char *const libraries[] = {boost, "fft plan.cpp:1 /usr/lib/libclFFT.so.2, main a.c:1",
                                     "run wrap.cpp:1 /usr/lib/python3/pyopencl/_cl.so, sum "
                                     "/usr/lib/python3/pyopencl/array.py:5, main a.py:1"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        const char *text = advice(FIX_ORDER_QUEUES, libraries[i], "main a.c:2");
        assert_holds(text, "finish queue 1 after the launch at a.");
        assert_lacks(text, "wait list");
        assert_lacks(advice(FIX_ORDER_IN_QUEUE, "main a.c:2", libraries[i]), "wait list");
        assert_lacks(advice(FIX_WAIT_OR_BLOCK, libraries[i], "main a.c:2"), "event");
    }
    assert_holds(advice(FIX_ORDER_IN_QUEUE, boost, boost),
                 "give the call at a.c:1 an in-order queue");
}

static void a_binding_passes_on_the_wait_list(void **state)
{
    (void)state;
    const char *const bindings[] = {"enqueue /usr/include/CL/opencl.hpp:70, main a.c:1",
                                    "run wrap.cpp:1 /usr/lib/python3/pyopencl/_cl.so, main a.py:1",
                                    ("run wrap.cpp:1 /usr/lib/python3/pyopencl/_cl.so, copy "
                                     "/usr/lib/python3/pyopencl/__init__.py:5, main a.py:1")};
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        assert_holds(advice(FIX_ORDER_QUEUES, bindings[i], "main a.c:2"), "in the wait list of");
}

/* That fix begins with its call, so it cannot follow "so for the next launch". */
static void a_returning_meeting_is_a_sentence_of_its_own(void **state)
{
    (void)state;
    struct finding race = fixture_race("main a.c:1", "main a.c:2");
    struct fix_call launch = {"launch", "queue 1", race.sites.items[0].stack};
    struct fix_call read = {"read", "queue 2", race.sites.items[1].stack};
    finding_explain(&race, "a race", NULL, (struct fix){FIX_ORDER_QUEUES, launch, .second = read});
    finding_set_return_fix(&race, (struct fix){FIX_MEET, read, .second = launch});
    char *text = advice_for(&race);
    assert_holds(text, "a.c:2. They also race the other way round: the read at a.c:2 already "
                       "blocks, so have the two threads meet after it and before the launch at");
    free(text);
    finding_clear(&race);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_fix_has_words),
        cmocka_unit_test(a_call_within_a_library_is_fixed_at_the_users_line),
        cmocka_unit_test(a_binding_passes_on_the_wait_list),
        cmocka_unit_test(a_returning_meeting_is_a_sentence_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
