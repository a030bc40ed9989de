/* A repeat takes the place of an earlier access in the history, which counts again if it fails. */
#include "rules/scene.h"

enum { REPEATS = 6, LOOP = 1000 };

static void fill_in_a_loop(struct stage s, handle queue, handle events[REPEATS])
{
    s.scene->fixed_site = LOOP;
    for (int i = 0; i < REPEATS; i++) {
        events[i] = scene_fill(s.scene, queue, s.buffer, i ? events[i - 1] : 0);
        /* An unordered command elsewhere moves the accesses into the index. */
        if (i == REPEATS / 2)
            scene_enqueue(s.scene,
                          (struct scene_command){.queue = s.second,
                                                 .regions = {scene_bytes(s.buffer, 128, 4, true)}});
    }
    s.scene->fixed_site = 0;
    scene_flush(s.scene, queue);
}

static void fail_from(struct stage s, const handle events[REPEATS], int first)
{
    for (int i = first; i < REPEATS; i++)
        scene_poll(s.scene, events[i], CL_OUT_OF_RESOURCES);
}

SCENE_TEST(the_repeats_before_a_failure_still_race)
{
    for (int first_failed = 0; first_failed < REPEATS; first_failed++) {
        struct stage s = stage_new();
        handle events[REPEATS];
        fill_in_a_loop(s, s.first, events);
        fail_from(s, events, first_failed);
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, first_failed ? "memory-race error" : "");
    }
}

SCENE_TEST(following_the_last_good_repeat_is_enough)
{
    for (int out_of_order = 0; out_of_order < 2; out_of_order++) {
        for (int followed = REPEATS - 3; followed < REPEATS - 1; followed++) {
            struct stage s = stage_new();
            handle events[REPEATS];
            fill_in_a_loop(s, scene_queue(s.scene, out_of_order), events);
            fail_from(s, events, REPEATS - 1);
            scene_peek(s.scene, s.second, s.buffer, events[followed]);
            scene_expect(s.scene, followed == REPEATS - 2 ? "" : "memory-race error");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_repeats_before_a_failure_still_race),
        cmocka_unit_test(following_the_last_good_repeat_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
