#include "rules/scene.h"

enum { VIEW = 0x7000000 };

static handle map(struct stage s, handle queue, handle buffer, uint64_t first, bool writes)
{
    return scene_enqueue(s.scene,
                         (struct scene_command){.kind = TRACE_MAP,
                                                .queue = queue,
                                                .regions = {scene_bytes(buffer, first, 64, writes)},
                                                .mapped_pointer = VIEW + first,
                                                .mapped_size = 64,
                                                .wants_event = true});
}

static handle unmap(struct stage s, handle queue, handle buffer, uint64_t pointer)
{
    return scene_enqueue(s.scene, (struct scene_command){.kind = TRACE_UNMAP,
                                                         .queue = queue,
                                                         .object = buffer,
                                                         .mapped_pointer = pointer,
                                                         .wants_event = true});
}

SCENE_TEST(only_reading_under_a_read_mapping_is_allowed)
{
    for (int modes = 0; modes < 4; modes++) {
        struct stage s = stage_new();
        map(s, s.first, s.buffer, 0, modes & 1);
        (modes & 2 ? scene_fill : scene_peek)(s.scene, s.first, s.buffer, 0);
        scene_expect(s.scene, modes ? "mapped-access error" : "");
    }
}

SCENE_TEST(a_map_that_fails_after_blocking_for_long_leaves_no_mapping)
{
    for (int fails = 0; fails < 2; fails++) {
        struct stage s = stage_new();
        s.scene->duration = 2 * (uint64_t)TRACE_LONG_WAIT_NS;
        s.scene->status = fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : 0;
        scene_enqueue(s.scene,
                      (struct scene_command){.kind = TRACE_MAP,
                                             .queue = s.first,
                                             .regions = {scene_bytes(s.buffer, 0, 64, true)},
                                             .blocking = true});
        s.scene->now += 2 * (uint64_t)TRACE_LONG_WAIT_NS;
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_expect(s.scene, fails ? "" : "mapped-access error");
    }
}

SCENE_TEST(a_mapping_lasts_until_its_unmap_has_run)
{
    for (int waits = 0; waits < 2; waits++) {
        struct stage s = stage_new();
        map(s, s.first, s.buffer, 0, true);
        handle unmapped = unmap(s, s.first, s.buffer, VIEW);
        scene_peek(s.scene, s.second, s.buffer, waits ? unmapped : 0);
        scene_expect(s.scene, waits ? "" : "mapped-access error");
    }
}

SCENE_TEST(a_map_must_follow_earlier_writers)
{
    for (int ordered = 0; ordered < 2; ordered++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, s.buffer, 0);
        map(s, ordered ? s.first : s.second, s.buffer, 0, false);
        scene_expect(s.scene, ordered ? "" : "mapped-access error");
    }
}

SCENE_TEST(other_bytes_warn_unless_they_are_a_disjoint_sibling)
{
    for (int siblings = 0; siblings < 2; siblings++) {
        struct stage s = stage_new();
        map(s, s.first, scene_sub_buffer(s.scene, s.buffer, 1024, 1024), 0, true);
        scene_fill(s.scene, s.first,
                   siblings ? scene_sub_buffer(s.scene, s.buffer, 0, 1024) : s.buffer, 0);
        scene_expect(s.scene, siblings ? "" : "mapped-access warning");
    }
}

SCENE_TEST(mappings_may_share_bytes_only_to_read)
{
    struct stage s = stage_new();
    map(s, s.first, s.buffer, 0, false);
    map(s, s.second, s.buffer, 0, false);
    map(s, s.first, s.buffer, 64, true);
    map(s, s.second, s.buffer, 128, true);
    scene_expect(s.scene, "");

    s = stage_new();
    map(s, s.first, s.buffer, 0, false);
    map(s, s.first, s.buffer, 32, true);
    scene_expect(s.scene, "mapped-access error");
}

SCENE_TEST(mappings_of_one_pointer_are_counted)
{
    for (int unmaps = 1; unmaps <= 2; unmaps++) {
        struct stage s = stage_new();
        map(s, s.first, s.buffer, 0, false);
        map(s, s.first, s.buffer, 0, false);
        for (int i = 0; i < unmaps; i++)
            unmap(s, s.first, s.buffer, VIEW);
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_expect(s.scene, unmaps == 2 ? "" : "mapped-access error");
    }
}

SCENE_TEST(only_coarse_svm_has_mapping_rules)
{
    for (enum trace_allocation_kind kind = TRACE_SVM_COARSE; kind <= TRACE_SVM_FINE; kind++) {
        struct stage s = stage_new();
        struct trace_region inside =
            scene_pointer(scene_allocation(s.scene, kind, 256) + 64, 64, true);
        struct scene_command fill = {.queue = s.first, .regions = {inside}};
        scene_enqueue(s.scene, (struct scene_command){
                                   .kind = TRACE_MAP, .queue = s.first, .regions = {inside}});
        scene_enqueue(s.scene, fill);
        unmap(s, s.first, 0, inside.base);
        scene_enqueue(s.scene, fill);
        scene_expect(s.scene, kind == TRACE_SVM_COARSE ? "mapped-access error" : "");
    }
}

SCENE_TEST(a_mapped_pointer_is_host_memory_once_the_map_is_done)
{
    for (int waits = 0; waits < 2; waits++) {
        struct stage s = stage_new();
        handle other = scene_buffer(s.scene, 64), mapped = map(s, s.first, s.buffer, 0, true);
        scene_enqueue(s.scene, (struct scene_command){.queue = s.second,
                                                      .waits = {waits ? mapped : 0},
                                                      .regions = {scene_bytes(other, 0, 64, true),
                                                                  scene_pointer(VIEW, 64, false)}});
        scene_expect(s.scene, waits ? "" : "host-memory-race error");
    }
}

SCENE_TEST(an_unmapped_view_may_be_given_out_again)
{
    struct stage s = stage_new();
    map(s, s.first, s.buffer, 0, true);
    unmap(s, s.first, s.buffer, VIEW);
    handle other = scene_buffer(s.scene, 64);
    map(s, s.second, other, 0, true);
    scene_enqueue(s.scene, (struct scene_command){.queue = s.second,
                                                  .regions = {scene_pointer(VIEW, 64, true)},
                                                  .blocking = true});
    scene_expect(s.scene, "");
}

SCENE_TEST(mapped_svm_may_be_the_host_side_of_a_transfer)
{
    enum { UNDER_THE_MAPPING, BEFORE_THE_MAP_ENDS, AS_SVM };
    for (int use = UNDER_THE_MAPPING; use <= AS_SVM; use++) {
        struct stage s = stage_new();
        handle block = scene_allocation(s.scene, TRACE_SVM_COARSE, 64);
        handle gate = scene_user_event(s.scene);
        scene_enqueue(s.scene, (struct scene_command){.kind = TRACE_MAP,
                                                      .queue = s.first,
                                                      .regions = {scene_pointer(block, 64, true)}});
        struct trace_region to =
            use == AS_SVM ? scene_pointer(VIEW, 64, true) : scene_bytes(s.buffer, 0, 64, true);
        scene_enqueue(s.scene, (struct scene_command){
                                   .queue = use == BEFORE_THE_MAP_ENDS ? s.second : s.first,
                                   .waits = {gate},
                                   .regions = {to, scene_pointer(block, 64, false)}});
        unmap(s, s.first, 0, block);
        scene_set_event(s.scene, gate, CL_COMPLETE);
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, use == UNDER_THE_MAPPING ? "" : "mapped-access error");
    }
}

SCENE_TEST(an_unmap_must_follow_a_map_of_its_pointer)
{
    for (int maps_again = 0; maps_again < 2; maps_again++) {
        struct stage s = stage_new();
        handle queue = scene_queue(s.scene, true);
        map(s, queue, s.buffer, 0, false);
        if (maps_again)
            scene_wait(s.scene, map(s, queue, s.buffer, 0, false));
        unmap(s, queue, s.buffer, VIEW);
        scene_expect(s.scene, maps_again ? "" : "mapped-access error");
    }
}

SCENE_TEST(an_unmap_must_follow_the_transfers_from_its_pointer)
{
    for (int waits = 0; waits < 2; waits++) {
        struct stage s = stage_new();
        scene_wait(s.scene, map(s, s.first, s.buffer, 0, true));
        struct trace_region to = scene_bytes(scene_buffer(s.scene, 64), 0, 64, true);
        scene_enqueue(s.scene,
                      (struct scene_command){.queue = s.second,
                                             .regions = {to, scene_pointer(VIEW, 64, false)},
                                             .blocking = waits});
        unmap(s, s.first, s.buffer, VIEW);
        scene_expect(s.scene, waits ? "" : "host-memory-race error");
    }
}

SCENE_TEST(svm_must_outlive_the_unmap_that_writes_it_back)
{
    for (int modes = 0; modes < 4; modes++) {
        bool writes = modes & 1, finishes = modes & 2;
        struct stage s = stage_new();
        handle block = scene_allocation(s.scene, TRACE_SVM_COARSE, 64);
        scene_enqueue(s.scene, (struct scene_command){.kind = TRACE_MAP,
                                                      .queue = s.first,
                                                      .regions = {scene_pointer(block, 64, writes)},
                                                      .blocking = true});
        unmap(s, s.first, 0, block);
        if (finishes)
            scene_finish(s.scene, s.first);
        scene_release(s.scene, TRACE_OBJECT_ALLOCATION, block);
        scene_expect(s.scene, writes && !finishes ? "use-after-release error" : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_reading_under_a_read_mapping_is_allowed),
        cmocka_unit_test(a_map_that_fails_after_blocking_for_long_leaves_no_mapping),
        cmocka_unit_test(a_mapping_lasts_until_its_unmap_has_run),
        cmocka_unit_test(a_map_must_follow_earlier_writers),
        cmocka_unit_test(other_bytes_warn_unless_they_are_a_disjoint_sibling),
        cmocka_unit_test(mappings_may_share_bytes_only_to_read),
        cmocka_unit_test(mappings_of_one_pointer_are_counted),
        cmocka_unit_test(only_coarse_svm_has_mapping_rules),
        cmocka_unit_test(a_mapped_pointer_is_host_memory_once_the_map_is_done),
        cmocka_unit_test(an_unmapped_view_may_be_given_out_again),
        cmocka_unit_test(mapped_svm_may_be_the_host_side_of_a_transfer),
        cmocka_unit_test(an_unmap_must_follow_a_map_of_its_pointer),
        cmocka_unit_test(an_unmap_must_follow_the_transfers_from_its_pointer),
        cmocka_unit_test(svm_must_outlive_the_unmap_that_writes_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
