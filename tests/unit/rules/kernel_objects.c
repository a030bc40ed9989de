/* kernel-arg-race and kernel-arg-clobber. */
#include "rules/scene.h"

SCENE_TEST(unordered_calls_warn_and_overlapping_ones_are_an_error)
{
    static const char *const expected[] = {"", "kernel-arg-race warning", "kernel-arg-race error",
                                           "kernel-arg-race error"};
    for (int way = 0; way < 4; way++) {
        struct stage s = stage_new();
        handle kernel = scene_kernel(s.scene);
        s.scene->duration = way == 2 ? 2 * SCENE_STEP_NS : 0;
        scene_launch(s.scene, s.first, kernel);
        if (way == 0)
            scene_hand_over(s.scene, 2);
        s.scene->actor = 2;
        s.scene->overlapped = way == 3;
        scene_set_arg(s.scene, kernel, 0, 1);
        scene_expect(s.scene, expected[way]);
    }
}

SCENE_TEST(launches_and_clones_only_read)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    struct scene_lock start = {0};
    scene_set_arg(s.scene, kernel, 0, 1);
    scene_unlock(s.scene, &start);
    for (uint32_t actor = 2; actor <= 3; actor++) {
        s.scene->actor = actor;
        scene_lock(s.scene, &start);
        s.scene->overlapped = true;
        scene_launch(s.scene, s.first, kernel);
        handle clone =
            scene_create(s.scene, (struct trace_create){.object.type = TRACE_OBJECT_KERNEL,
                                                        .kernel.original = kernel});
        scene_set_arg(s.scene, clone, 0, actor);
    }
    scene_expect(s.scene, "");
}

SCENE_TEST(waiting_for_a_launch_orders_the_calls_before_it)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    scene_set_arg(s.scene, kernel, 0, 1);
    handle launched = scene_launch(s.scene, s.first, kernel);
    s.scene->actor = 2;
    scene_wait(s.scene, launched);
    scene_set_arg(s.scene, kernel, 0, 2);
    scene_expect(s.scene, "");
}

SCENE_TEST(updates_of_one_command_buffer_need_an_order)
{
    for (int locked = 0; locked < 2; locked++) {
        struct scene *scene = scene_new();
        handle batch =
            scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_COMMAND_BUFFER});
        struct trace_record update = {.kind = TRACE_CHANGE_COMMAND_BUFFER,
                                      .change_command_buffer = {batch, true}};
        scene_call(scene, "clUpdateMutableCommandsKHR", update);
        if (locked)
            scene_hand_over(scene, 2);
        scene->actor = 2;
        scene_call(scene, "clUpdateMutableCommandsKHR", update);
        scene_expect(scene, locked ? "" : "kernel-arg-race warning");
    }
}

enum other_launch { NEVER, EARLIER, LATER };

/* Thread 1 sets, thread 2 sets, and thread 1 launches. */
static struct scene *interleave(void (*hand_over)(struct scene *, uint32_t), uint64_t other_value,
                                enum other_launch other_launch)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    scene_set_arg(s.scene, kernel, 0, 1);
    hand_over(s.scene, 2);
    scene_set_arg(s.scene, kernel, 0, other_value);
    if (other_launch == EARLIER)
        scene_launch(s.scene, s.second, kernel);
    hand_over(s.scene, 1);
    scene_launch(s.scene, s.first, kernel);
    scene_launch(s.scene, s.first, kernel);
    hand_over(s.scene, 2);
    if (other_launch == LATER)
        scene_launch(s.scene, s.second, kernel);
    return s.scene;
}

SCENE_TEST(a_clobber_needs_a_launch_of_the_other_thread)
{
    scene_expect(interleave(scene_hand_over, 2, NEVER), "");
    scene_expect(interleave(scene_hand_over, 2, LATER), "kernel-arg-clobber error");
    struct scene *scene = interleave(scene_hand_over, 2, EARLIER);
    assert_int_equal(scene_analyse(scene)->findings.items[0].sites.count, 3);
    assert_int_equal(scene->verdict.findings.items[0].count, 1);
    scene_expect(scene, "kernel-arg-clobber error");
}

SCENE_TEST(a_value_that_another_thread_has_launched_may_have_been_meant_for_it)
{
    for (int had_own_value = 0; had_own_value < 2; had_own_value++) {
        struct stage s = stage_new();
        handle kernel = scene_kernel(s.scene);
        scene_hand_over(s.scene, 2);
        if (had_own_value)
            scene_set_arg(s.scene, kernel, 0, 1);
        scene_hand_over(s.scene, 1);
        scene_set_arg(s.scene, kernel, 0, 1);
        scene_hand_over(s.scene, 2);
        scene_launch(s.scene, s.first, kernel);
        scene_set_arg(s.scene, kernel, 0, 2);
        scene_hand_over(s.scene, 1);
        scene_launch(s.scene, s.first, kernel);
        scene_expect(s.scene,
                     had_own_value ? "kernel-arg-clobber error" : "kernel-arg-clobber warning");
    }
}

SCENE_TEST(an_equal_value_or_create_and_join_make_no_clobber)
{
    scene_expect(interleave(scene_hand_over, 1, EARLIER), "");
    scene_expect(interleave(scene_hand_over_by_lineage, 2, EARLIER), "");
}

SCENE_TEST(joining_a_thread_is_joining_those_that_it_joined)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    scene_set_arg(s.scene, kernel, 0, 1);
    scene_hand_over_by_lineage(s.scene, 2);
    scene_set_arg(s.scene, kernel, 0, 2);
    scene_launch(s.scene, s.second, kernel);
    scene_hand_over_by_lineage(s.scene, 3);
    scene_flush(s.scene, s.second);
    s.scene->known[3].until[2] = s.scene->known[3].by_lineage[2] = 0;
    scene_hand_over_by_lineage(s.scene, 1);
    scene_launch(s.scene, s.first, kernel);
    scene_expect(s.scene, "");
}

SCENE_TEST(without_host_hooks_a_short_lived_thread_may_have_been_joined)
{
    for (enum other_launch when = EARLIER; when <= LATER; when++) {
        struct scene *scene = interleave(scene_hand_over, 2, when);
        writer_header(scene->writer)->has_host_hooks = false;
        scene_expect(scene, when == LATER ? "kernel-arg-clobber error" : "");
    }
}

SCENE_TEST(a_lock_released_long_ago_passes_on_only_what_was_known_then)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    struct scene_lock lock = {0};
    scene_unlock(s.scene, &lock);
    scene_set_arg(s.scene, kernel, 0, 1);
    for (int i = 0; i < 1000; i++)
        scene_wait(s.scene, scene_fill(s.scene, s.first, s.buffer, 0));
    s.scene->actor = 2;
    scene_lock(s.scene, &lock);
    scene_set_arg(s.scene, kernel, 1, 2);
    scene_expect(s.scene, "kernel-arg-race warning");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unordered_calls_warn_and_overlapping_ones_are_an_error),
        cmocka_unit_test(launches_and_clones_only_read),
        cmocka_unit_test(waiting_for_a_launch_orders_the_calls_before_it),
        cmocka_unit_test(updates_of_one_command_buffer_need_an_order),
        cmocka_unit_test(a_clobber_needs_a_launch_of_the_other_thread),
        cmocka_unit_test(a_value_that_another_thread_has_launched_may_have_been_meant_for_it),
        cmocka_unit_test(an_equal_value_or_create_and_join_make_no_clobber),
        cmocka_unit_test(joining_a_thread_is_joining_those_that_it_joined),
        cmocka_unit_test(without_host_hooks_a_short_lived_thread_may_have_been_joined),
        cmocka_unit_test(a_lock_released_long_ago_passes_on_only_what_was_known_then),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
