#include "rules/scene.h"

SCENE_TEST(a_handle_dies_when_releases_outnumber_retains)
{
    for (int retained = 0; retained < 2; retained++) {
        struct stage s = stage_new();
        if (retained)
            scene_retain(s.scene, TRACE_OBJECT_MEMORY, s.buffer);
        scene_release(s.scene, TRACE_OBJECT_MEMORY, s.buffer);
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_expect(s.scene, retained ? "" : "use-after-release error");
    }
}

SCENE_TEST(a_use_that_crashed_or_was_refused_still_counts)
{
    for (int crashes = 0; crashes < 2; crashes++) {
        struct stage s = stage_new();
        handle filled = scene_fill(s.scene, s.first, s.buffer, 0);
        scene_release(s.scene, TRACE_OBJECT_EVENT, filled);
        s.scene->duration = crashes ? TRACE_NEVER : 0;
        s.scene->status = crashes ? 0 : CL_INVALID_EVENT_WAIT_LIST;
        scene_peek(s.scene, s.first, s.buffer, filled);
        scene_expect(s.scene, "use-after-release error");
    }
}

SCENE_TEST(a_second_release_is_named_as_such)
{
    struct stage s = stage_new();
    scene_release(s.scene, TRACE_OBJECT_QUEUE, s.second);
    scene_release(s.scene, TRACE_OBJECT_QUEUE, s.second);
    assert_string_equal(scene_analyse(s.scene)->findings.items[0].message,
                        "queue 2 is released once too often");
    scene_expect(s.scene, "use-after-release error");
}

SCENE_TEST(each_creation_of_the_default_device_queue_is_a_reference)
{
    struct scene *scene = scene_new();
    struct trace_create queue = {.object.type = TRACE_OBJECT_QUEUE,
                                 .queue.properties =
                                     CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT};
    queue.object.address = scene_create(scene, queue);
    scene_create(scene, queue);
    for (int i = 0; i < 2; i++)
        scene_release(scene, TRACE_OBJECT_QUEUE, queue.object.address);
    scene_expect(scene, "");
}

SCENE_TEST(an_unseen_handle_is_never_reported)
{
    struct stage s = stage_new();
    scene_release(s.scene, TRACE_OBJECT_MEMORY, 0x1234);
    scene_fill(s.scene, s.first, 0x1234, 0);
    scene_analyse(s.scene);
    assert_true(scene_has_gap(s.scene, "memory object was not seen"));
    scene_expect(s.scene, "");
}

/* Gives the event that hands the first queue out again. */
static struct trace_handle release_and_query_queue(struct stage s)
{
    struct trace_handle filled = {TRACE_OBJECT_EVENT, scene_fill(s.scene, s.first, s.buffer, 0)};
    scene_release(s.scene, TRACE_OBJECT_QUEUE, s.first);
    scene_call(
        s.scene, "clGetEventInfo",
        (struct trace_record){.kind = TRACE_QUERY_HANDLES,
                              .query_handles = {filled, 0, TRACE_OBJECT_QUEUE, {&s.first, 1}}});
    return filled;
}

SCENE_TEST(a_queried_handle_lives_as_long_as_its_holder)
{
    for (int holder_lives = 0; holder_lives < 2; holder_lives++) {
        struct stage s = stage_new();
        struct trace_handle filled = release_and_query_queue(s);
        if (!holder_lives)
            scene_release(s.scene, filled.type, filled.address);
        scene_finish(s.scene, s.first);
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, holder_lives ? "" : "use-after-release error");
    }
}

SCENE_TEST(a_callback_may_use_and_keep_its_released_event)
{
    struct stage s = stage_new();
    struct trace_handle filled = {TRACE_OBJECT_EVENT, scene_fill(s.scene, s.first, s.buffer, 0)};
    handle id = scene_register(s.scene, TRACE_ON_EVENT, filled);
    scene_flush(s.scene, s.first);
    scene_release(s.scene, filled.type, filled.address);
    scene_callback(s.scene, 2, (struct trace_callback){id, TRACE_ON_EVENT, filled, 0}, 1);
    scene_retain(s.scene, filled.type, filled.address);
    s.scene->actor = 1;
    scene_peek(s.scene, s.second, s.buffer, filled.address);
    scene_expect(s.scene, "");
}

SCENE_TEST(a_kernel_does_not_retain_its_arguments)
{
    for (int launched_first = 0; launched_first < 2; launched_first++) {
        struct stage s = stage_new();
        handle kernel = scene_kernel(s.scene);
        scene_set_arg(s.scene, kernel, 0, s.buffer);
        if (launched_first)
            scene_launch(s.scene, s.first, kernel);
        scene_release(s.scene, TRACE_OBJECT_MEMORY, s.buffer);
        if (!launched_first)
            scene_launch(s.scene, s.first, kernel);
        scene_expect(s.scene, launched_first ? "" : "use-after-release error");
    }
}

static handle fill_pointer(struct stage s, handle queue, uint64_t pointer, handle wait)
{
    return scene_enqueue(s.scene,
                         (struct scene_command){.queue = queue,
                                                .waits = {wait},
                                                .regions = {scene_pointer(pointer, 8, true)},
                                                .wants_event = true});
}

SCENE_TEST(only_a_blocking_free_waits_for_commands)
{
    for (int blocking = 0; blocking < 2; blocking++) {
        struct stage s = stage_new();
        struct trace_handle block = {TRACE_OBJECT_ALLOCATION,
                                     scene_allocation(s.scene, TRACE_USM_DEVICE, 256)};
        handle queue = scene_queue(s.scene, true);
        s.scene->fixed_site = 100;
        fill_pointer(s, queue, block.address + 8, 0);
        fill_pointer(s, queue, block.address + 16, 0);
        scene_call(s.scene, "clMemFree",
                   (struct trace_record){.kind = TRACE_RELEASE, .reference = {block, blocking}});
        scene_expect(s.scene, blocking ? "" : "use-after-release error");
    }
}

SCENE_TEST(a_held_command_is_pending_too)
{
    struct stage s = stage_new();
    handle block = scene_allocation(s.scene, TRACE_SVM_COARSE, 256),
           gate = scene_user_event(s.scene);
    fill_pointer(s, s.first, block, gate);
    scene_release(s.scene, TRACE_OBJECT_ALLOCATION, block);
    scene_set_event(s.scene, gate, CL_COMPLETE);
    scene_expect(s.scene, "use-after-release error");
}

SCENE_TEST(an_enqueued_free_must_follow_every_use)
{
    enum { BEFORE, UNORDERED, AFTER };
    for (int use = BEFORE; use <= AFTER; use++) {
        struct stage s = stage_new();
        handle block = scene_allocation(s.scene, TRACE_SVM_COARSE, 256);
        if (use != AFTER)
            fill_pointer(s, use == BEFORE ? s.first : s.second, block, 0);
        scene_enqueue(s.scene,
                      (struct scene_command){
                          .kind = TRACE_FREE,
                          .queue = s.first,
                          .regions = {{.space = TRACE_IN_OBJECT, .writes = true, .base = block}}});
        if (use == AFTER)
            fill_pointer(s, s.first, block, 0);
        scene_expect(s.scene, use == BEFORE ? "" : "use-after-release error");
    }
}

SCENE_TEST(freed_addresses_may_come_back_as_plain_memory)
{
    struct stage s = stage_new();
    handle block = scene_allocation(s.scene, TRACE_SVM_COARSE, 256);
    scene_release(s.scene, TRACE_OBJECT_ALLOCATION, block);
    scene_enqueue(s.scene, (struct scene_command){.queue = s.first,
                                                  .regions = {scene_bytes(s.buffer, 0, 8, false),
                                                              scene_pointer(block, 8, true)},
                                                  .blocking = true});
    scene_expect(s.scene, "");
}

SCENE_TEST(a_free_under_a_held_command_counts_once_whatever_becomes_of_it)
{
    enum { RUNS, IS_TERMINATED, STAYS_HELD, WAS_TERMINATED };
    for (int fate = RUNS; fate <= WAS_TERMINATED; fate++) {
        struct stage s = stage_new();
        handle block = scene_allocation(s.scene, TRACE_SVM_COARSE, 256);
        handle gate = scene_user_event(s.scene);
        fill_pointer(s, s.first, block, gate);
        if (fate == WAS_TERMINATED)
            scene_set_event(s.scene, gate, -1);
        scene_release(s.scene, TRACE_OBJECT_ALLOCATION, block);
        if (fate < STAYS_HELD)
            scene_set_event(s.scene, gate, fate == RUNS ? CL_COMPLETE : -1);
        ARRAY_FOREACH (finding, &scene_analyse(s.scene)->findings)
            assert_int_equal(finding->count, 1);
        scene_expect(s.scene, fate == WAS_TERMINATED ? "" : "use-after-release error");
    }
}

SCENE_TEST(a_released_event_in_a_wait_list_is_not_also_a_race)
{
    struct stage s = stage_new();
    handle filled = scene_fill(s.scene, s.first, s.buffer, 0);
    scene_release(s.scene, TRACE_OBJECT_EVENT, filled);
    scene_peek(s.scene, s.second, s.buffer, filled);
    scene_expect(s.scene, "use-after-release error");
}

SCENE_TEST(a_kernel_does_not_retain_its_sampler)
{
    for (int replaced = 0; replaced < 2; replaced++) {
        struct stage s = stage_new();
        struct trace_create create = {.object.type = TRACE_OBJECT_SAMPLER};
        handle kernel = scene_kernel(s.scene), sampler = scene_create(s.scene, create);
        scene_set_arg(s.scene, kernel, 0, sampler);
        scene_launch(s.scene, s.first, kernel);
        scene_release(s.scene, TRACE_OBJECT_SAMPLER, sampler);
        if (replaced)
            scene_set_arg(s.scene, kernel, 0, scene_create(s.scene, create));
        scene_launch(s.scene, s.first, kernel);
        scene_expect(s.scene, replaced ? "" : "use-after-release error");
    }
}

SCENE_TEST(a_queried_handle_must_be_retained_to_be_released)
{
    for (int retains = 0; retains < 2; retains++) {
        struct stage s = stage_new();
        release_and_query_queue(s);
        if (retains)
            scene_retain(s.scene, TRACE_OBJECT_QUEUE, s.first);
        scene_release(s.scene, TRACE_OBJECT_QUEUE, s.first);
        scene_expect(s.scene, retains ? "" : "use-after-release error");
    }
}

SCENE_TEST(the_references_to_an_unseen_queue_are_not_counted)
{
    struct stage s = stage_new();
    for (int i = 0; i < 3; i++) {
        scene_flush(s.scene, 0x1234);
        scene_release(s.scene, TRACE_OBJECT_QUEUE, 0x1234);
    }
    scene_expect(s.scene, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_dies_when_releases_outnumber_retains),
        cmocka_unit_test(a_use_that_crashed_or_was_refused_still_counts),
        cmocka_unit_test(a_second_release_is_named_as_such),
        cmocka_unit_test(each_creation_of_the_default_device_queue_is_a_reference),
        cmocka_unit_test(an_unseen_handle_is_never_reported),
        cmocka_unit_test(a_queried_handle_lives_as_long_as_its_holder),
        cmocka_unit_test(a_callback_may_use_and_keep_its_released_event),
        cmocka_unit_test(a_kernel_does_not_retain_its_arguments),
        cmocka_unit_test(only_a_blocking_free_waits_for_commands),
        cmocka_unit_test(a_held_command_is_pending_too),
        cmocka_unit_test(an_enqueued_free_must_follow_every_use),
        cmocka_unit_test(freed_addresses_may_come_back_as_plain_memory),
        cmocka_unit_test(a_free_under_a_held_command_counts_once_whatever_becomes_of_it),
        cmocka_unit_test(a_released_event_in_a_wait_list_is_not_also_a_race),
        cmocka_unit_test(a_kernel_does_not_retain_its_sampler),
        cmocka_unit_test(a_queried_handle_must_be_retained_to_be_released),
        cmocka_unit_test(the_references_to_an_unseen_queue_are_not_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
