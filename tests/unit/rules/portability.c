/* Warnings about programs that work on some drivers only. */
#include "rules/scene.h"

static struct stage stage_that_exits(void)
{
    struct stage s = stage_new();
    s.scene->minds_exit = true;
    return s;
}

SCENE_TEST(each_queue_gives_its_last_pending_command)
{
    struct stage s = stage_that_exits();
    handle other = scene_buffer(s.scene, 64), awaited = scene_queue(s.scene, false);
    for (int i = 0; i < 300; i++) {
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_fill(s.scene, s.second, other, 0);
    }
    scene_wait(s.scene, scene_fill(s.scene, awaited, scene_buffer(s.scene, 64), 0));
    scene_fence(s.scene, TRACE_MARKER, awaited, 0);
    scene_expect(s.scene, "pending-at-exit warning, pending-at-exit warning");
}

SCENE_TEST(a_command_that_was_seen_to_end_or_is_awaited_is_not_pending)
{
    enum { POLLED, FAILED, THROUGH_OTHER_QUEUE, OPEN_WAIT, WAYS };
    for (int way = 0; way < WAYS; way++) {
        struct stage s = stage_that_exits();
        handle filled = scene_fill(s.scene, s.first, s.buffer, 0);
        scene_flush(s.scene, s.first);
        s.scene->duration = way == OPEN_WAIT ? TRACE_NEVER : 0;
        if (way == OPEN_WAIT)
            scene_finish(s.scene, s.first);
        else if (way == THROUGH_OTHER_QUEUE)
            scene_wait(s.scene, scene_fence(s.scene, TRACE_MARKER, s.second, filled));
        else
            scene_poll(s.scene, filled, way == POLLED ? CL_COMPLETE : CL_OUT_OF_RESOURCES);
        scene_expect(s.scene, "");
    }
}

SCENE_TEST(only_the_last_release_under_an_unset_event_counts)
{
    static const enum trace_object types[] = {TRACE_OBJECT_MEMORY, TRACE_OBJECT_KERNEL,
                                              TRACE_OBJECT_QUEUE, TRACE_OBJECT_CONTEXT};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        struct stage s = stage_new();
        handle kernel = scene_kernel(s.scene), older = scene_user_event(s.scene),
               newer = scene_user_event(s.scene);
        handle object = (handle[]){s.buffer, kernel, s.first, s.scene->context}[i / 2];
        scene_set_arg(s.scene, kernel, 0, s.buffer);
        scene_fence(s.scene, TRACE_MARKER, s.first, older);
        scene_fence(s.scene, TRACE_MARKER, s.first, newer);
        scene_launch(s.scene, s.first, kernel);
        scene_set_event(s.scene, newer, CL_COMPLETE);
        if (i % 2)
            scene_retain(s.scene, types[i / 2], object);
        scene_release(s.scene, types[i / 2], object);
        scene_set_event(s.scene, older, CL_COMPLETE);
        scene_expect(s.scene, i % 2 ? "" : "release-before-user-event warning");
    }
}

SCENE_TEST(overtaking_matters_unless_another_thread_opens_the_gate_anyway)
{
    enum { SAME_THREAD, AFTER_HAND_OVER, NEVER, HANGS, OTHER_THREAD, ENDINGS };
    for (int ending = 0; ending < ENDINGS; ending++) {
        struct stage s = stage_new();
        handle queue = scene_queue(s.scene, true), gate = scene_user_event(s.scene);
        scene_fence(s.scene, TRACE_MARKER, queue, gate);
        handle overtaker = scene_fill(s.scene, queue, s.buffer, 0);
        scene_flush(s.scene, queue);
        scene_peek(s.scene, s.first, s.buffer, overtaker);
        s.scene->duration = ending == HANGS ? TRACE_NEVER : 0;
        scene_finish(s.scene, s.first);
        if (ending == AFTER_HAND_OVER)
            scene_hand_over(s.scene, 2);
        if (ending == OTHER_THREAD)
            s.scene->actor = 2;
        if (ending != NEVER && ending != HANGS)
            scene_set_event(s.scene, gate, CL_COMPLETE);
        scene_expect(s.scene, ending == OTHER_THREAD ? "" : "deadlock warning");
    }
}

/* The callback of an unflushed fill runs, and the first thread hears of it. */
static struct stage hear_of_callback(bool has_slept)
{
    struct stage s = stage_that_exits();
    struct trace_handle filled = {TRACE_OBJECT_EVENT, scene_fill(s.scene, s.first, s.buffer, 0)};
    handle callback = scene_register(s.scene, TRACE_ON_EVENT, filled);
    scene_callback(s.scene, 2,
                   (struct trace_callback){callback, TRACE_ON_EVENT, filled, CL_COMPLETE}, 0);
    struct trace_knowledge item = {2, s.scene->entry_ns, 0};
    s.scene->actor = 1;
    scene_call(
        s.scene, "",
        (struct trace_record){.kind = TRACE_SYNC, .sync = {&item, 1, .has_slept = has_slept}});
    return s;
}

SCENE_TEST(hearing_of_a_callback_by_chance_needs_no_flush)
{
    for (int has_slept = 0; has_slept < 2; has_slept++) {
        struct stage s = hear_of_callback(has_slept);
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, has_slept ? "missing-flush warning" : "");
    }
}

SCENE_TEST(another_thread_may_flush_for_the_sleeper)
{
    struct stage s = hear_of_callback(true);
    s.scene->actor = 3;
    scene_flush(s.scene, s.first);
    scene_expect(s.scene, "");
}

SCENE_TEST(a_program_that_never_asks_for_a_flush_relies_on_the_callback)
{
    for (int releases = 0; releases < 2; releases++) {
        struct stage s = hear_of_callback(false);
        if (releases)
            scene_release(s.scene, TRACE_OBJECT_QUEUE, s.first);
        scene_expect(s.scene, "missing-flush warning");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_queue_gives_its_last_pending_command),
        cmocka_unit_test(a_command_that_was_seen_to_end_or_is_awaited_is_not_pending),
        cmocka_unit_test(only_the_last_release_under_an_unset_event_counts),
        cmocka_unit_test(overtaking_matters_unless_another_thread_opens_the_gate_anyway),
        cmocka_unit_test(hearing_of_a_callback_by_chance_needs_no_flush),
        cmocka_unit_test(another_thread_may_flush_for_the_sleeper),
        cmocka_unit_test(a_program_that_never_asks_for_a_flush_relies_on_the_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
