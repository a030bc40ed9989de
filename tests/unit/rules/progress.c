/* missing-flush and deadlock. */
#include "rules/scene.h"

static void wait_across_queues(struct stage s)
{
    scene_peek(s.scene, s.second, s.buffer, scene_fill(s.scene, s.first, s.buffer, 0));
    scene_finish(s.scene, s.second);
}

static void end_during_next_call(struct scene *scene, uint32_t active_threads)
{
    scene->duration = TRACE_NEVER;
    writer_header(scene->writer)->exited = false;
    writer_header(scene->writer)->active_threads = active_threads;
}

SCENE_TEST(a_later_flush_excuses_a_wait_only_if_it_need_not_follow_it)
{
    for (uint32_t flusher = 1; flusher <= 3; flusher++) {
        struct stage s = stage_new();
        wait_across_queues(s);
        if (flusher == 2)
            scene_hand_over(s.scene, flusher);
        s.scene->actor = flusher;
        scene_flush(s.scene, s.first);
        scene_expect(s.scene, flusher == 3 ? "" : "missing-flush error");
    }
}

SCENE_TEST(only_a_thread_that_has_flushed_before_can_excuse_a_wait_seconds_later)
{
    for (int has_flushed = 0; has_flushed < 2; has_flushed++) {
        struct stage s = stage_new();
        s.scene->actor = has_flushed ? 2 : 1;
        scene_flush(s.scene, s.first);
        s.scene->actor = 1;
        wait_across_queues(s);
        s.scene->now += UINT64_C(60000000000);
        s.scene->actor = 2;
        scene_flush(s.scene, s.first);
        scene_expect(s.scene, has_flushed ? "" : "missing-flush error");
    }
}

SCENE_TEST(needs_are_followed_through_a_third_queue)
{
    for (int flushed = 0; flushed < 2; flushed++) {
        struct stage s = stage_new();
        handle third = scene_queue(s.scene, true);
        handle middle =
            scene_fill(s.scene, s.second, s.buffer, scene_fill(s.scene, s.first, s.buffer, 0));
        scene_flush(s.scene, s.second);
        handle last = scene_fill(s.scene, third, s.buffer, middle);
        if (flushed)
            scene_release(s.scene, TRACE_OBJECT_QUEUE, s.first);
        scene_wait(s.scene, last);
        scene_expect(s.scene, flushed ? "" : "missing-flush error");
    }
}

SCENE_TEST(a_command_known_complete_needs_no_flush)
{
    struct stage s = stage_new();
    handle filled = scene_fill(s.scene, s.first, s.buffer, 0);
    scene_poll(s.scene, filled, CL_COMPLETE);
    scene_wait(s.scene, scene_peek(s.scene, s.second, s.buffer, filled));
    scene_expect(s.scene, "");
}

SCENE_TEST(two_unflushed_queries_are_a_poll)
{
    for (int flush_before = 0; flush_before < 3; flush_before++) {
        struct stage s = stage_new();
        handle filled = scene_fill(s.scene, s.first, s.buffer, 0);
        for (int query = 0; query < 2; query++) {
            if (query == flush_before)
                scene_flush(s.scene, s.first);
            scene_poll(s.scene, filled, CL_QUEUED);
        }
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, flush_before == 2 ? "missing-flush warning" : "");
    }
}

SCENE_TEST(a_hung_wait_without_a_flush_only_warns_while_other_threads_live)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        struct stage s = stage_new();
        scene_peek(s.scene, s.second, s.buffer, scene_fill(s.scene, s.first, s.buffer, 0));
        end_during_next_call(s.scene, threads);
        scene_finish(s.scene, s.second);
        scene_expect(s.scene, threads == 1 ? "missing-flush error" : "missing-flush warning");
    }
}

SCENE_TEST(a_user_event_set_by_a_callback_needs_that_commands_flush)
{
    for (int runs = 0; runs < 2; runs++) {
        struct stage s = stage_new();
        handle done = scene_user_event(s.scene);
        struct trace_handle filled = {TRACE_OBJECT_EVENT,
                                      scene_fill(s.scene, s.first, s.buffer, 0)};
        handle id = scene_register(s.scene, TRACE_ON_EVENT, filled);
        if (runs) {
            scene_callback(s.scene, 2, (struct trace_callback){id, TRACE_ON_EVENT, filled, 0}, 1);
            scene_set_event(s.scene, done, CL_COMPLETE);
            s.scene->actor = 1;
        } else {
            end_during_next_call(s.scene, 1);
        }
        scene_wait(s.scene, done);
        scene_expect(s.scene, runs ? "missing-flush error" : "missing-flush warning");
    }
}

SCENE_TEST(a_wait_for_an_unset_event_is_an_error_when_no_thread_is_left)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, s.buffer, scene_user_event(s.scene));
        uint32_t held = s.scene->site;
        scene_fill(s.scene, s.first, s.buffer, 0);
        end_during_next_call(s.scene, threads);
        scene_finish(s.scene, s.first);
        assert_int_equal(scene_analyse(s.scene)->findings.items[0].sites.items[1].stack->id, held);
        scene_expect(s.scene, threads == 1 ? "deadlock error" : "deadlock warning");
    }
}

SCENE_TEST(a_released_unset_event_is_an_error_whoever_is_left)
{
    for (int hangs = 0; hangs < 2; hangs++) {
        struct stage s = stage_new();
        handle gate = scene_user_event(s.scene);
        handle filled = scene_fill(s.scene, scene_queue(s.scene, true), s.buffer, gate);
        scene_release(s.scene, TRACE_OBJECT_EVENT, gate);
        if (hangs)
            end_during_next_call(s.scene, 5);
        scene_wait(s.scene, filled);
        scene_expect(s.scene, "deadlock error");
    }
}

SCENE_TEST(a_wait_cut_short_on_an_ordinary_command_or_a_partial_trace_is_silent)
{
    for (int partial = 0; partial < 2; partial++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, s.buffer, partial ? scene_user_event(s.scene) : 0);
        end_during_next_call(s.scene, 1);
        writer_header(s.scene->writer)->stop = partial ? FORMAT_CAPPED : FORMAT_RECORDING;
        scene_finish(s.scene, s.first);
        assert_int_equal(scene_analyse(s.scene)->totals.truncated, partial);
        scene_expect(s.scene, "");
    }
}

SCENE_TEST(a_semaphore_cycle_ends_the_replay)
{
    for (int returns = 0; returns < 2; returns++) {
        struct stage s = stage_new();
        struct scene_command command = {.kind = TRACE_WAIT_SEMAPHORES, .queue = s.first};
        command.semaphore =
            scene_create(s.scene, (struct trace_create){.object.type = TRACE_OBJECT_SEMAPHORE});
        scene_enqueue(s.scene, command);
        command.kind = TRACE_SIGNAL_SEMAPHORES;
        scene_enqueue(s.scene, command);
        if (!returns)
            end_during_next_call(s.scene, 1);
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, returns ? "" : "deadlock warning");
    }
}

SCENE_TEST(a_callback_may_flush_but_not_finish)
{
    for (int blocks = 0; blocks < 2; blocks++) {
        struct stage s = stage_new();
        struct trace_handle filled = {TRACE_OBJECT_EVENT,
                                      scene_fill(s.scene, s.first, s.buffer, 0)};
        handle id = scene_register(s.scene, TRACE_ON_EVENT, filled);
        scene_flush(s.scene, s.first);
        scene_callback(s.scene, 2, (struct trace_callback){id, TRACE_ON_EVENT, filled, 0}, 1);
        (blocks ? scene_finish : scene_flush)(s.scene, s.second);
        scene_expect(s.scene, blocks ? "deadlock error" : "");
    }
}

SCENE_TEST(a_very_long_held_queue_is_let_go_in_order)
{
    struct stage s = stage_new();
    handle gate = scene_user_event(s.scene);
    s.scene->fixed_site = 100;
    scene_fill(s.scene, s.first, s.buffer, gate);
    for (int i = 0; i < 100000; i++)
        scene_enqueue(s.scene,
                      (struct scene_command){.queue = s.first,
                                             .regions = {scene_bytes(s.buffer, 0, 8, true)}});
    scene_wait(s.scene, scene_fill(s.scene, s.second, s.buffer, 0));
    scene_set_event(s.scene, gate, CL_COMPLETE);
    scene_finish(s.scene, s.first);
    scene_expect(s.scene, "");
}

static bool has_site(struct scene *scene, uint32_t stack)
{
    ARRAY_FOREACH (finding, &scene_analyse(scene)->findings)
        ARRAY_FOREACH (site, &finding->sites)
            if (site->stack->id == stack)
                return true;
    return false;
}

SCENE_TEST(a_missing_flush_names_each_needed_command_and_its_waiters)
{
    struct stage s = stage_new();
    handle third = scene_queue(s.scene, false), events[3];
    uint32_t commands[3], waiters[3];
    for (size_t i = 0; i < 3; i++) {
        events[i] = scene_peek(s.scene, s.first, s.buffer, 0);
        commands[i] = s.scene->site;
    }
    scene_peek(s.scene, third, s.buffer, events[2]);
    for (size_t i = 0; i < 3; i++) {
        scene_peek(s.scene, s.second, s.buffer, events[i > 0]);
        waiters[i] = s.scene->site;
    }
    scene_finish(s.scene, s.second);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(has_site(s.scene, commands[i]), i < 2);
        assert_true(has_site(s.scene, waiters[i]));
    }
    scene_expect(s.scene, "missing-flush error");
}

SCENE_TEST(needs_are_followed_through_a_callback_that_registers_another)
{
    for (int flushed = 0; flushed < 2; flushed++) {
        struct stage s = stage_new();
        handle done = scene_user_event(s.scene);
        struct trace_handle event = {TRACE_OBJECT_EVENT, scene_fill(s.scene, s.first, s.buffer, 0)};
        handle id = scene_register(s.scene, TRACE_ON_EVENT, event);
        if (flushed)
            scene_flush(s.scene, s.first);
        scene_callback(s.scene, 2, (struct trace_callback){id, TRACE_ON_EVENT, event, 0}, 3);
        event.address = scene_fill(s.scene, s.second, s.buffer, 0);
        id = scene_register(s.scene, TRACE_ON_EVENT, event);
        scene_flush(s.scene, s.second);
        scene_callback(s.scene, 3, (struct trace_callback){id, TRACE_ON_EVENT, event, 0}, 1);
        scene_set_event(s.scene, done, CL_COMPLETE);
        s.scene->actor = 1;
        scene_wait(s.scene, done);
        scene_expect(s.scene, flushed ? "" : "missing-flush error");
    }
}

SCENE_TEST(a_user_event_set_by_a_native_kernel_needs_its_flush)
{
    enum { BODY = 77 };
    for (int flushed = 0; flushed < 2; flushed++) {
        struct stage s = stage_new();
        handle done = scene_user_event(s.scene);
        scene_enqueue(s.scene, (struct scene_command){.kind = TRACE_NATIVE_KERNEL,
                                                      .queue = s.first,
                                                      .callback = BODY});
        if (flushed)
            scene_flush(s.scene, s.first);
        scene_callback(s.scene, 2,
                       (struct trace_callback){.callback = BODY, .kind = TRACE_AS_COMMAND}, 1);
        scene_set_event(s.scene, done, CL_COMPLETE);
        s.scene->actor = 1;
        scene_wait(s.scene, done);
        scene_expect(s.scene, flushed ? "" : "missing-flush error");
    }
}

SCENE_TEST(one_failed_event_ends_a_command_that_waits_for_others_too)
{
    enum { HEAP = 0x7000000 };
    struct stage s = stage_new();
    handle failing = scene_user_event(s.scene), unset = scene_user_event(s.scene);
    scene_enqueue(s.scene, (struct scene_command){.queue = s.first,
                                                  .waits = {failing, unset},
                                                  .regions = {scene_bytes(s.buffer, 0, 8, true),
                                                              scene_pointer(HEAP, 8, false)}});
    struct trace_loan freed = {1, s.scene->entry_ns, TRACE_LOAN_FREED, HEAP, 8};
    scene_set_event(s.scene, failing, -1);
    scene_call(s.scene, "", (struct trace_record){.kind = TRACE_LOAN, .loan = freed});
    scene_release(s.scene, TRACE_OBJECT_EVENT, unset);
    scene_finish(s.scene, s.first);
    scene_expect(s.scene, "");
}

SCENE_TEST(a_callback_on_its_completion_cannot_set_a_released_event)
{
    struct stage s = stage_new();
    struct trace_handle gate = {TRACE_OBJECT_EVENT, scene_user_event(s.scene)};
    scene_register(s.scene, TRACE_ON_EVENT, gate);
    scene_fill(s.scene, s.first, s.buffer, gate.address);
    scene_release(s.scene, gate.type, gate.address);
    end_during_next_call(s.scene, 5);
    scene_finish(s.scene, s.first);
    scene_expect(s.scene, "deadlock error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_flush_excuses_a_wait_only_if_it_need_not_follow_it),
        cmocka_unit_test(only_a_thread_that_has_flushed_before_can_excuse_a_wait_seconds_later),
        cmocka_unit_test(needs_are_followed_through_a_third_queue),
        cmocka_unit_test(a_command_known_complete_needs_no_flush),
        cmocka_unit_test(two_unflushed_queries_are_a_poll),
        cmocka_unit_test(a_hung_wait_without_a_flush_only_warns_while_other_threads_live),
        cmocka_unit_test(a_user_event_set_by_a_callback_needs_that_commands_flush),
        cmocka_unit_test(a_wait_for_an_unset_event_is_an_error_when_no_thread_is_left),
        cmocka_unit_test(a_released_unset_event_is_an_error_whoever_is_left),
        cmocka_unit_test(a_wait_cut_short_on_an_ordinary_command_or_a_partial_trace_is_silent),
        cmocka_unit_test(a_semaphore_cycle_ends_the_replay),
        cmocka_unit_test(a_callback_may_flush_but_not_finish),
        cmocka_unit_test(a_very_long_held_queue_is_let_go_in_order),
        cmocka_unit_test(a_missing_flush_names_each_needed_command_and_its_waiters),
        cmocka_unit_test(needs_are_followed_through_a_callback_that_registers_another),
        cmocka_unit_test(a_user_event_set_by_a_native_kernel_needs_its_flush),
        cmocka_unit_test(one_failed_event_ends_a_command_that_waits_for_others_too),
        cmocka_unit_test(a_callback_on_its_completion_cannot_set_a_released_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
