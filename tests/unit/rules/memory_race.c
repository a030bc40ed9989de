#include "report/core/advice.h"
#include "rules/scene.h"

SCENE_TEST(names_both_sites_the_bytes_and_the_fix)
{
    struct stage s = stage_new();
    scene_fill(s.scene, s.first, s.buffer, 0);
    uint32_t fill = s.scene->site;
    scene_enqueue(s.scene,
                  (struct scene_command){.function = "clEnqueueReadBuffer",
                                         .queue = s.second,
                                         .regions = {scene_bytes(s.buffer, 60, 8, false)}});
    const struct finding *finding = scene_analyse(s.scene)->findings.items;
    assert_int_equal(finding->sites.items[0].stack->id, fill);
    assert_string_equal(finding->sites.items[1].detail, "clEnqueueReadBuffer, bytes 60..67");
    assert_int_equal(finding->overlap_first, 60);
    assert_int_equal(finding->overlap_end, 64);
    assert_int_equal(finding->storage_size, 4096);
    char *fix = advice_for(finding);
    assert_string_equal(fix, "take an event from the fill at site 6, flush queue 1, and put "
                             "the event in the wait list of the read at site 7.");
    free(fix);
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(repeats_are_one_finding_with_a_count)
{
    struct stage s = stage_new();
    for (int i = 0; i < 40; i++) {
        s.scene->fixed_site = 100;
        scene_fill(s.scene, s.first, s.buffer, 0);
        s.scene->fixed_site = 101;
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_finish(s.scene, s.first);
        scene_finish(s.scene, s.second);
    }
    assert_int_equal(scene_analyse(s.scene)->findings.items[0].count, 40);
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(a_loop_is_told_of_each_direction_that_lacks_an_edge)
{
    for (int waits = 0; waits < 2; waits++) {
        struct stage s = stage_new();
        for (int round = 0; round < 3; round++) {
            s.scene->fixed_site = 100;
            scene_fill(s.scene, s.first, s.buffer, 0);
            s.scene->fixed_site = 101;
            scene_peek(s.scene, s.second, s.buffer, 0);
            if (waits)
                scene_finish(s.scene, s.second);
        }
        char *fix = advice_for(scene_analyse(s.scene)->findings.items);
        assert_string_equal(strchr(fix, '.'),
                            waits ? "."
                                  : ". They also race the other way round, so for the next fill "
                                    "take an event from the copy at site 101, flush queue 2, and "
                                    "put the event in the wait list of the fill at site 100.");
        free(fix);
        scene_expect(s.scene, "memory-race error");
    }
}

SCENE_TEST(sub_buffers_meet_in_their_parent)
{
    for (int overlap = 0; overlap < 2; overlap++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, scene_sub_buffer(s.scene, s.buffer, 128, 64), 0);
        scene_fill(s.scene, s.second,
                   scene_sub_buffer(s.scene, s.buffer, 192 - (unsigned)overlap, 64), 0);
        scene_expect(s.scene, overlap ? "memory-race error" : "");
    }
}

SCENE_TEST(a_reused_address_is_another_buffer)
{
    struct stage s = stage_new();
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_release(s.scene, TRACE_OBJECT_MEMORY, s.buffer);
    scene_create(s.scene, (struct trace_create){.object = {TRACE_OBJECT_MEMORY, s.buffer},
                                                .memory.size = 64});
    scene_fill(s.scene, s.second, s.buffer, 0);
    scene_expect(s.scene, "");
}

SCENE_TEST(an_unread_kernel_gives_a_warning_and_a_gap)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    scene_set_arg(s.scene, kernel, 0, s.buffer);
    scene_launch(s.scene, s.first, kernel);
    scene_peek(s.scene, s.second, s.buffer, 0);
    assert_int_equal(scene_analyse(s.scene)->totals.launches_without_source, 1);
    assert_int_equal(s.scene->verdict.gaps.count, 1);
    scene_expect(s.scene, "memory-race warning");
}

SCENE_TEST(an_unread_kernel_only_reads_a_read_only_buffer)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    handle input = scene_create(
        s.scene, (struct trace_create){.object.type = TRACE_OBJECT_MEMORY,
                                       .memory = {.flags = CL_MEM_READ_ONLY, .size = 64}});
    scene_set_arg(s.scene, kernel, 0, input);
    scene_launch(s.scene, s.first, kernel);
    scene_launch(s.scene, s.second, kernel);
    scene_expect(s.scene, "");
}

SCENE_TEST(a_finish_covers_another_threads_command_only_by_luck)
{
    for (int locked = 0; locked < 2; locked++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, s.buffer, 0);
        if (locked)
            scene_hand_over(s.scene, 2);
        s.scene->actor = 2;
        scene_finish(s.scene, s.first);
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, locked ? "" : "memory-race warning");
    }
}

SCENE_TEST(a_marker_covers_another_threads_command_only_by_luck)
{
    for (int out_of_order = 0; out_of_order < 2; out_of_order++) {
        struct stage s = stage_new();
        handle shared = scene_queue(s.scene, out_of_order);
        scene_fill(s.scene, shared, s.buffer, 0);
        s.scene->actor = 2;
        scene_peek(s.scene, s.second, s.buffer, scene_fence(s.scene, TRACE_MARKER, shared, 0));
        scene_expect(s.scene, "memory-race warning");
    }
}

SCENE_TEST(a_finish_covers_the_part_of_a_lane_that_was_handed_over)
{
    struct stage s = stage_new();
    handle later = scene_buffer(s.scene, 64);
    struct scene_lock lock = {0};
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_unlock(s.scene, &lock);
    scene_fill(s.scene, s.first, later, 0);
    uint32_t late_fill = s.scene->site;
    s.scene->actor = 2;
    scene_lock(s.scene, &lock);
    scene_finish(s.scene, s.first);
    scene_peek(s.scene, s.second, s.buffer, 0);
    scene_peek(s.scene, s.second, later, 0);
    assert_int_equal(scene_analyse(s.scene)->findings.items[0].sites.items[0].stack->id, late_fill);
    scene_expect(s.scene, "memory-race warning");
}

SCENE_TEST(overlapping_enqueues_give_no_error_that_rests_on_their_order)
{
    for (int overlap = 0; overlap < 2; overlap++) {
        struct stage s = stage_new();
        handle other = scene_buffer(s.scene, 64);
        s.scene->duration = overlap ? 3 * SCENE_STEP_NS / 2 : 0;
        handle early = scene_fill(s.scene, s.first, other, 0);
        s.scene->actor = 2;
        scene_fill(s.scene, s.first, s.buffer, 0);
        s.scene->actor = 1;
        scene_peek(s.scene, s.second, s.buffer, early);
        scene_expect(s.scene, overlap ? "memory-race warning" : "memory-race error");
    }
}

SCENE_TEST(a_wait_that_returns_within_a_microsecond_is_no_proof)
{
    for (int close = 0; close < 2; close++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, s.buffer, 0);
        s.scene->duration = SCENE_STEP_NS + (close ? 500 : 5000);
        scene_finish(s.scene, s.first);
        s.scene->actor = 2;
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, close ? "memory-race warning" : "memory-race error");
    }
}

SCENE_TEST(an_unknown_event_or_extension_makes_a_warning)
{
    struct stage s = stage_new();
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_peek(s.scene, s.second, s.buffer, 0x1234);
    scene_expect(s.scene, "memory-race warning");

    for (int between = 0; between < 2; between++) {
        s = stage_new();
        if (between)
            scene_fill(s.scene, s.first, s.buffer, 0);
        scene_call(s.scene, "clEnqueueOddACME", (struct trace_record){.kind = TRACE_UNMODELLED});
        if (!between)
            scene_fill(s.scene, s.first, s.buffer, 0);
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_analyse(s.scene);
        assert_true(scene_has_gap(s.scene, "clEnqueueOddACME"));
        scene_expect(s.scene, between ? "memory-race warning" : "memory-race error");
    }
}

SCENE_TEST(terminated_and_refused_commands_touch_nothing)
{
    struct stage s = stage_new();
    handle gate = scene_user_event(s.scene);
    scene_fill(s.scene, s.first, s.buffer, scene_fill(s.scene, s.first, s.buffer, gate));
    s.scene->status = CL_INVALID_VALUE;
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_fill(s.scene, s.second, s.buffer, 0);
    scene_set_event(s.scene, gate, -1);
    scene_expect(s.scene, "");
}

SCENE_TEST(a_wait_that_fails_and_an_early_poll_order_nothing)
{
    struct stage s = stage_new();
    handle filled = scene_fill(s.scene, s.first, s.buffer, 0);
    s.scene->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    scene_wait(s.scene, filled);
    scene_poll(s.scene, filled, CL_RUNNING);
    scene_peek(s.scene, s.second, s.buffer, 0);
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(disjoint_bytes_warn_only_across_devices)
{
    for (int two_devices = 0; two_devices < 2; two_devices++) {
        struct stage s = stage_new();
        if (two_devices)
            s.scene->device = scene_device(s.scene);
        handle other = scene_queue(s.scene, false);
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_enqueue(s.scene,
                      (struct scene_command){.queue = other,
                                             .regions = {scene_bytes(s.buffer, 64, 64, true)}});
        scene_expect(s.scene, two_devices ? "memory-race warning" : "");
    }
}

SCENE_TEST(a_semaphore_orders_whichever_side_comes_first)
{
    for (int wait_first = 0; wait_first < 2; wait_first++) {
        struct stage s = stage_new();
        handle semaphore =
            scene_create(s.scene, (struct trace_create){.object.type = TRACE_OBJECT_SEMAPHORE});
        for (int side = 0; side < 2; side++) {
            bool waits = side != wait_first;
            if (!waits)
                scene_fill(s.scene, s.first, s.buffer, 0);
            scene_enqueue(s.scene, (struct scene_command){.kind = waits ? TRACE_WAIT_SEMAPHORES
                                                                        : TRACE_SIGNAL_SEMAPHORES,
                                                          .queue = waits ? s.second : s.first,
                                                          .semaphore = semaphore});
            if (waits)
                scene_peek(s.scene, s.second, s.buffer, 0);
        }
        scene_flush(s.scene, s.first);
        scene_finish(s.scene, s.second);
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_peek(s.scene, s.second, s.buffer, 0);
        assert_int_equal(scene_analyse(s.scene)->findings.items[0].sites.items[1].stack->id,
                         s.scene->site);
        scene_expect(s.scene, "memory-race error");
    }
}

SCENE_TEST(a_command_buffer_needs_sync_points_when_out_of_order)
{
    for (int ordered = 0; ordered < 2; ordered++) {
        struct stage s = stage_new();
        handle queue = scene_queue(s.scene, true);
        handle batch =
            scene_create(s.scene, (struct trace_create){.object.type = TRACE_OBJECT_COMMAND_BUFFER,
                                                        .queues = {&queue, 1}});
        struct scene_command fill = {.command_buffer = batch,
                                     .regions = {scene_bytes(s.buffer, 0, 8, true)},
                                     .wants_event = true};
        handle point = scene_enqueue(s.scene, fill);
        fill.waits[0] = ordered ? point : 0;
        scene_enqueue(s.scene, fill);
        struct scene_command replay = {
            .kind = TRACE_RUN_COMMAND_BUFFER, .object = batch, .wants_event = true};
        replay.waits[0] = scene_fill(s.scene, s.first, s.buffer, 0);
        scene_peek(s.scene, s.second, s.buffer, scene_enqueue(s.scene, replay));
        scene_expect(s.scene, ordered ? "" : "memory-race error");
    }
}

SCENE_TEST(a_callback_knows_its_event_but_not_the_callback_before)
{
    struct stage s = stage_new();
    handle third = scene_queue(s.scene, false);
    struct trace_handle filled = {TRACE_OBJECT_EVENT, scene_fill(s.scene, s.first, s.buffer, 0)};
    struct trace_handle other = {TRACE_OBJECT_EVENT,
                                 scene_fence(s.scene, TRACE_MARKER, s.second, 0)};
    handle ids[] = {scene_register(s.scene, TRACE_ON_EVENT, filled),
                    scene_register(s.scene, TRACE_ON_EVENT, other)};
    scene_flush(s.scene, s.first);
    scene_flush(s.scene, s.second);
    scene_callback(s.scene, 2, (struct trace_callback){ids[0], TRACE_ON_EVENT, filled, 0}, 1);
    scene_peek(s.scene, s.second, s.buffer, 0);
    scene_callback(s.scene, 2, (struct trace_callback){ids[1], TRACE_ON_EVENT, other, 0}, 1);
    scene_peek(s.scene, third, s.buffer, 0);
    assert_int_equal(scene_analyse(s.scene)->findings.items[0].sites.items[1].stack->id,
                     s.scene->site);
    scene_expect(s.scene, "memory-race warning");
}

SCENE_TEST(a_race_is_found_among_many_ranges_and_retired_lines)
{
    enum { RANGES = 20000 };
    struct stage s = stage_new();
    handle queue = scene_queue(s.scene, true), wide = scene_buffer(s.scene, 8 * RANGES);
    s.scene->fixed_site = 100;
    for (uint64_t i = 0; i < RANGES; i++) {
        scene_enqueue(s.scene,
                      (struct scene_command){.queue = queue,
                                             .regions = {scene_bytes(wide, 8 * i, 8, true)},
                                             .wants_event = true});
        handle brief = i % 8 ? s.first : scene_queue(s.scene, false);
        scene_wait(s.scene, scene_fill(s.scene, brief, s.buffer, 0));
    }
    s.scene->fixed_site = 101;
    scene_enqueue(s.scene, (struct scene_command){.queue = queue,
                                                  .regions = {scene_bytes(wide, 7, 1, false)}});
    assert_int_equal(scene_analyse(s.scene)->gaps.count, 0);
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(past_the_memory_budget_a_lost_access_is_a_gap_and_a_kept_one_a_race)
{
    enum { RANGES = 900000 };
    struct scene *scene = scene_new();
    handle queue = scene_queue(scene, true), wide = scene_buffer(scene, RANGES);
    for (uint64_t i = 0; i < RANGES + 2; i++) {
        uint64_t byte = i < RANGES ? i : i == RANGES ? 0 : RANGES - 1000;
        scene->fixed_site = i < RANGES ? 100 : (uint32_t)i;
        scene_enqueue(scene, (struct scene_command){.queue = queue,
                                                    .regions = {scene_bytes(wide, byte, 1, true)}});
    }
    assert_int_equal(scene_analyse(scene)->findings.items[0].sites.items[1].stack->id, RANGES + 1);
    assert_true(scene_has_gap(scene, "not every pair was compared"));
    scene_expect(scene, "memory-race error");
}

SCENE_TEST(an_old_release_passes_on_the_wait_before_it)
{
    for (int earlier_waits = 0; earlier_waits < 4; earlier_waits++) {
        struct stage s = stage_new();
        struct scene_lock lock = {0};
        handle own = scene_buffer(s.scene, 64);
        for (int i = 0; i < earlier_waits; i++)
            scene_wait(s.scene, scene_fill(s.scene, s.first, own, 0));
        scene_hand_over(s.scene, 2);
        scene_flush(s.scene, s.second);
        s.scene->actor = 1;
        scene_wait(s.scene, scene_fill(s.scene, s.first, s.buffer, 0));
        scene_unlock(s.scene, &lock);
        for (int i = 0; i < 70; i++)
            scene_wait(s.scene, scene_fill(s.scene, s.first, own, 0));
        s.scene->actor = 2;
        scene_lock(s.scene, &lock);
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, "");
    }
}

SCENE_TEST(without_host_hooks_only_proof_is_reported)
{
    struct stage s = stage_new();
    writer_header(s.scene->writer)->has_host_hooks = false;
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_finish(s.scene, s.first);
    s.scene->actor = 2;
    scene_peek(s.scene, s.second, s.buffer, 0);
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_analyse(s.scene);
    assert_true(scene_has_gap(s.scene, "only as an OpenCL layer"));
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(sub_devices_are_devices_of_their_own)
{
    struct stage s = stage_new();
    handle root = s.scene->device;
    for (uint64_t half = 0; half < 2; half++) {
        s.scene->device = root + 1 + half;
        scene_call(s.scene, "",
                   (struct trace_record){
                       .kind = TRACE_DEVICE,
                       .device = {.device = s.scene->device, .root = root, .address_bits = 64}});
        scene_enqueue(s.scene, (struct scene_command){
                                   .queue = scene_queue(s.scene, false),
                                   .regions = {scene_bytes(s.buffer, half * 64, 64, true)}});
    }
    scene_expect(s.scene, "memory-race warning");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_both_sites_the_bytes_and_the_fix),
        cmocka_unit_test(repeats_are_one_finding_with_a_count),
        cmocka_unit_test(a_loop_is_told_of_each_direction_that_lacks_an_edge),
        cmocka_unit_test(sub_buffers_meet_in_their_parent),
        cmocka_unit_test(a_reused_address_is_another_buffer),
        cmocka_unit_test(an_unread_kernel_gives_a_warning_and_a_gap),
        cmocka_unit_test(an_unread_kernel_only_reads_a_read_only_buffer),
        cmocka_unit_test(a_finish_covers_another_threads_command_only_by_luck),
        cmocka_unit_test(a_marker_covers_another_threads_command_only_by_luck),
        cmocka_unit_test(a_finish_covers_the_part_of_a_lane_that_was_handed_over),
        cmocka_unit_test(overlapping_enqueues_give_no_error_that_rests_on_their_order),
        cmocka_unit_test(a_wait_that_returns_within_a_microsecond_is_no_proof),
        cmocka_unit_test(an_unknown_event_or_extension_makes_a_warning),
        cmocka_unit_test(terminated_and_refused_commands_touch_nothing),
        cmocka_unit_test(a_wait_that_fails_and_an_early_poll_order_nothing),
        cmocka_unit_test(disjoint_bytes_warn_only_across_devices),
        cmocka_unit_test(a_semaphore_orders_whichever_side_comes_first),
        cmocka_unit_test(a_command_buffer_needs_sync_points_when_out_of_order),
        cmocka_unit_test(a_callback_knows_its_event_but_not_the_callback_before),
        cmocka_unit_test(a_race_is_found_among_many_ranges_and_retired_lines),
        cmocka_unit_test(past_the_memory_budget_a_lost_access_is_a_gap_and_a_kept_one_a_race),
        cmocka_unit_test(an_old_release_passes_on_the_wait_before_it),
        cmocka_unit_test(without_host_hooks_only_proof_is_reported),
        cmocka_unit_test(sub_devices_are_devices_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
