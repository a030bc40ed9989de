#include "report/core/summary.h"
#include "rules/scene.h"

static void expect_remarks(struct scene *scene, const char *expected, const char *findings)
{
    char found[1024] = "";
    ARRAY_FOREACH (remark, &scene_analyse(scene)->remarks) {
        char *text = summary_remark(remark);
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%s", *found ? " | " : "",
                 text);
        free(text);
    }
    assert_string_equal(found, expected);
    scene_expect(scene, findings);
}

static void kill_during_next_call(struct scene *scene)
{
    scene->duration = TRACE_NEVER;
    writer_header(scene->writer)->exited = false;
    writer_header(scene->writer)->active_threads = 1;
}

SCENE_TEST(a_blocked_call_names_only_the_commands_that_it_awaits)
{
    struct stage s = stage_new();
    handle other = scene_buffer(s.scene, 64);
    scene_wait(s.scene, scene_fill(s.scene, s.first, s.buffer, 0));
    scene_fill(s.scene, s.second, other, 0);
    s.scene->fixed_site = 100;
    for (int i = 0; i < 50; i++)
        scene_peek(s.scene, s.first, s.buffer, 0);
    s.scene->fixed_site = 101;
    kill_during_next_call(s.scene);
    scene_finish(s.scene, s.first);
    expect_remarks(s.scene,
                   "the run ended while a thread was in clFinish; blocked: clFinish at site 101; "
                   "awaited: clEnqueueCopyBuffer at site 100",
                   "");
}

SCENE_TEST(a_wait_that_a_deadlock_explains_needs_no_remark)
{
    struct stage s = stage_new();
    scene_fill(s.scene, s.first, s.buffer, scene_user_event(s.scene));
    kill_during_next_call(s.scene);
    scene_finish(s.scene, s.first);
    expect_remarks(s.scene, "", "deadlock error");
}

SCENE_TEST(a_program_that_was_killed_outside_any_call_names_what_was_pending)
{
    struct stage s = stage_new();
    s.scene->fixed_site = 100;
    scene_fill(s.scene, s.first, s.buffer, scene_user_event(s.scene));
    writer_header(s.scene->writer)->exited = false;
    expect_remarks(s.scene,
                   "the run ended while commands were pending; pending: clEnqueueFillBuffer, which "
                   "waits for user event 1 at site 100",
                   "");
}

SCENE_TEST(a_program_that_was_killed_with_nothing_pending_gets_none)
{
    struct stage s = stage_new();
    scene_wait(s.scene, scene_fill(s.scene, s.first, s.buffer, 0));
    writer_header(s.scene->writer)->exited = false;
    expect_remarks(s.scene, "", "");
}

SCENE_TEST(a_failed_enqueue_is_named_once_for_each_error)
{
    struct stage s = stage_new();
    s.scene->fixed_site = 100;
    const int32_t statuses[] = {CL_INVALID_VALUE, CL_INVALID_VALUE, -9999};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        s.scene->status = statuses[i];
        scene_fill(s.scene, s.first, s.buffer, 0);
    }
    assert_int_equal(scene_analyse(s.scene)->remarks.items[0].count, 2);
    expect_remarks(s.scene,
                   "clEnqueueFillBuffer failed with CL_INVALID_VALUE (-30); failed: "
                   "clEnqueueFillBuffer at site 100 | clEnqueueFillBuffer failed with error -9999; "
                   "failed: clEnqueueFillBuffer at site 100",
                   "");
}

SCENE_TEST(threads_are_told_to_meet_after_a_call_that_blocks)
{
    for (int blocks = 0; blocks < 2; blocks++) {
        struct stage s = stage_new();
        scene_hand_over(s.scene, 2);
        scene_enqueue(s.scene,
                      (struct scene_command){.queue = s.first,
                                             .regions = {scene_bytes(s.buffer, 7, 1, true)},
                                             .blocking = blocks});
        s.scene->actor = 1;
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_finish(s.scene, s.first);
        scene_finish(s.scene, s.second);
        const struct finding *finding = scene_analyse(s.scene)->findings.items;
        assert_int_equal(finding->fix.kind, blocks ? FIX_MEET : FIX_ORDER_QUEUES);
        assert_string_equal(finding->sites.items[0].detail, "clEnqueue, byte 7");
        scene_expect(s.scene, blocks ? "memory-race warning" : "memory-race error");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_call_names_only_the_commands_that_it_awaits),
        cmocka_unit_test(a_wait_that_a_deadlock_explains_needs_no_remark),
        cmocka_unit_test(a_program_that_was_killed_outside_any_call_names_what_was_pending),
        cmocka_unit_test(a_program_that_was_killed_with_nothing_pending_gets_none),
        cmocka_unit_test(a_failed_enqueue_is_named_once_for_each_error),
        cmocka_unit_test(threads_are_told_to_meet_after_a_call_that_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
