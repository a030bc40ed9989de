#include "rules/scene.h"

enum { HEAP = 0x7000000 };

static handle transfer(struct stage s, handle queue, uint64_t address, bool downloads, handle wait)
{
    return scene_enqueue(s.scene,
                         (struct scene_command){
                             .queue = queue,
                             .waits = {wait},
                             .regions = {scene_bytes(scene_buffer(s.scene, 64), 0, 64, !downloads),
                                         scene_pointer(address, 64, downloads)},
                             .wants_event = true});
}

static void note(struct scene *scene, uint64_t enqueue_ns, enum trace_loan_fate fate)
{
    scene_call(scene, "",
               (struct trace_record){.kind = TRACE_LOAN, .loan = {1, enqueue_ns, fate, HEAP, 64}});
}

SCENE_TEST(each_fate_is_an_error_only_while_the_command_is_pending)
{
    for (enum trace_loan_fate fate = 0; fate <= TRACE_LOAN_OFF_STACK; fate++) {
        for (int waited = 0; waited < 2; waited++) {
            struct stage s = stage_new();
            handle upload = transfer(s, s.first, HEAP, false, 0);
            uint64_t lent = s.scene->entry_ns;
            s.scene->actor = 2;
            if (waited)
                scene_wait(s.scene, upload);
            s.scene->actor = 1;
            note(s.scene, lent, fate);
            scene_expect(s.scene, waited ? "" : "host-memory-race error");
        }
    }
}

static void note_access(struct scene *scene, uint64_t enqueue_ns, enum trace_deed deed)
{
    scene_call(
        scene, "",
        (struct trace_record){.kind = TRACE_ACCESS,
                              .access = {1, enqueue_ns, TRACE_LENT, deed, HEAP + 8, 1, {0}}});
}

SCENE_TEST(an_access_is_an_error_only_if_it_conflicts_with_a_pending_command)
{
    for (enum trace_deed deed = 0; deed <= TRACE_CHANGED; deed++) {
        for (int way = 0; way < 4; way++) {
            bool downloads = way % 2, has_waited = way / 2;
            struct stage s = stage_new();
            handle event = transfer(s, s.first, HEAP, downloads, 0);
            uint64_t lent = s.scene->entry_ns;
            s.scene->actor = 2;
            if (has_waited)
                scene_wait(s.scene, event);
            s.scene->actor = 1;
            note_access(s.scene, lent, deed);
            scene_finish(s.scene, s.first);
            bool conflicts = downloads || deed == TRACE_STORED || deed == TRACE_CHANGED;
            scene_expect(s.scene, conflicts && !has_waited ? "host-memory-race error" : "");
        }
    }
}

SCENE_TEST(an_access_is_shown_once_with_the_wait_that_ended_its_command)
{
    struct stage s = stage_new();
    handle event = transfer(s, s.first, HEAP, false, 0);
    uint64_t lent = s.scene->entry_ns;
    note_access(s.scene, lent, TRACE_STORED);
    scene_finish(s.scene, s.second);
    note(s.scene, lent, TRACE_LOAN_CHANGED);
    scene_wait(s.scene, event);
    uint32_t wait = s.scene->site;
    scene_finish(s.scene, s.first);
    const struct finding *finding = scene_analyse(s.scene)->findings.items;
    assert_int_equal(finding->sites.count, 3);
    assert_int_equal(finding->sites.items[2].stack->id, wait);
    scene_expect(s.scene, "host-memory-race error");
}

SCENE_TEST(an_access_after_an_unknown_call_is_a_warning)
{
    struct stage s = stage_new();
    transfer(s, s.first, HEAP, true, 0);
    uint64_t lent = s.scene->entry_ns;
    scene_call(s.scene, "clWaitSomehowVENDOR", (struct trace_record){.kind = TRACE_UNMODELLED});
    note_access(s.scene, lent, TRACE_LOADED);
    scene_finish(s.scene, s.first);
    scene_expect(s.scene, "host-memory-race warning");
}

SCENE_TEST(a_change_is_excused_by_a_download_that_was_pending)
{
    for (int finished_before = 0; finished_before < 2; finished_before++) {
        struct stage s = stage_new();
        transfer(s, s.first, HEAP, true, 0);
        if (finished_before)
            scene_finish(s.scene, s.first);
        transfer(s, s.first, HEAP, false, 0);
        note(s.scene, s.scene->entry_ns, TRACE_LOAN_CHANGED);
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, finished_before ? "host-memory-race error" : "");
    }
}

SCENE_TEST(a_pending_native_kernel_may_have_made_a_change_but_not_a_free)
{
    for (int way = 0; way < 3; way++) {
        struct stage s = stage_new();
        scene_enqueue(s.scene, (struct scene_command){TRACE_NATIVE_KERNEL, .queue = s.first});
        if (way == 1)
            scene_finish(s.scene, s.first);
        transfer(s, s.first, HEAP, false, 0);
        note(s.scene, s.scene->entry_ns, way == 2 ? TRACE_LOAN_FREED : TRACE_LOAN_CHANGED);
        scene_expect(s.scene, way ? "host-memory-race error" : "host-memory-race warning");
    }
}

SCENE_TEST(no_fix_blocks_on_a_command_that_the_host_holds_back)
{
    for (int is_held = 0; is_held < 2; is_held++) {
        struct stage s = stage_new();
        transfer(s, s.first, HEAP, false, is_held ? scene_user_event(s.scene) : 0);
        note(s.scene, s.scene->entry_ns, TRACE_LOAN_CHANGED);
        assert_int_equal(scene_analyse(s.scene)->findings.items[0].fix.kind,
                         is_held ? FIX_WAIT_OR_FILL_FIRST : FIX_WAIT_OR_BLOCK);
        scene_expect(s.scene, "host-memory-race error");
    }
}

SCENE_TEST(thousands_of_other_transfers_neither_lose_nor_make_an_excuse)
{
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        struct stage s = stage_new();
        handle download = transfer(s, s.first, overlaps ? HEAP : HEAP - 64, true, 0);
        transfer(s, s.first, HEAP, false, 0);
        uint64_t lent = s.scene->entry_ns;
        scene_wait(s.scene, download);
        for (int i = 0; i < 5000; i++)
            scene_wait(s.scene, transfer(s, s.second, 2 * HEAP, true, 0));
        note(s.scene, lent, TRACE_LOAN_CHANGED);
        scene_expect(s.scene, overlaps ? "" : "host-memory-race error");
    }
}

SCENE_TEST(two_commands_race_on_host_memory_unless_chained)
{
    for (int chained = 0; chained < 2; chained++) {
        struct stage s = stage_new();
        handle download = transfer(s, s.first, HEAP, true, 0);
        transfer(s, s.second, HEAP + 63, false, chained ? download : 0);
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, chained ? "" : "host-memory-race error");
    }
}

SCENE_TEST(only_static_memory_warns_when_timing_orders_it)
{
    for (int is_static = 0; is_static < 2; is_static++) {
        struct stage s = stage_new();
        for (uint32_t actor = 1; actor <= 2; actor++) {
            s.scene->actor = actor;
            scene_wait(s.scene, transfer(s, actor == 1 ? s.first : s.second,
                                         is_static ? SCENE_STATIC_MEMORY : HEAP, true, 0));
        }
        scene_expect(s.scene, is_static ? "host-memory-race warning" : "");
    }
}

SCENE_TEST(host_pointer_objects_race_under_the_rule_for_their_root)
{
    for (int same = 0; same < 2; same++) {
        struct stage s = stage_new();
        handle object = scene_host_buffer(s.scene, HEAP, 64);
        scene_fill(s.scene, s.first, object, 0);
        scene_fill(s.scene, s.second, same ? object : scene_host_buffer(s.scene, HEAP + 32, 64), 0);
        scene_expect(s.scene, same ? "memory-race error" : "host-memory-race error");
    }
}

SCENE_TEST(a_read_into_its_own_host_pointer_does_not_race_with_itself)
{
    struct stage s = stage_new();
    handle object = scene_host_buffer(s.scene, HEAP, 64);
    scene_enqueue(s.scene, (struct scene_command){.queue = scene_queue(s.scene, true),
                                                  .regions = {scene_bytes(object, 0, 64, false),
                                                              scene_pointer(HEAP, 64, true)},
                                                  .blocking = true});
    scene_expect(s.scene, "");
}

SCENE_TEST(a_destructor_callback_may_free_the_host_pointer)
{
    for (int in_callback = 0; in_callback < 2; in_callback++) {
        struct stage s = stage_new();
        struct trace_handle object = {TRACE_OBJECT_MEMORY, scene_host_buffer(s.scene, HEAP, 64)};
        scene_peek(s.scene, scene_queue(s.scene, true), object.address, 0);
        uint64_t lent = s.scene->entry_ns;
        handle id = scene_register(s.scene, TRACE_ON_DESTRUCTION, object);
        scene_release(s.scene, object.type, object.address);
        if (in_callback)
            scene_callback(s.scene, 2, (struct trace_callback){id, TRACE_ON_DESTRUCTION, object, 0},
                           1);
        note(s.scene, lent, TRACE_LOAN_FREED);
        scene_expect(s.scene, in_callback ? "" : "host-memory-race error");
    }
}

SCENE_TEST(an_unwaited_read_warns_only_after_a_normal_exit)
{
    for (uint32_t exited = 0; exited < 2; exited++) {
        struct stage s = stage_new();
        transfer(s, s.first, HEAP, true, 0);
        transfer(s, s.second, 2 * HEAP, false, 0);
        writer_header(s.scene->writer)->exited = exited;
        scene_expect(s.scene, exited ? "host-memory-race warning" : "");
    }
}

SCENE_TEST(an_unmap_excuses_a_change_only_to_earlier_loans)
{
    for (int unmaps_first = 0; unmaps_first < 2; unmaps_first++) {
        struct stage s = stage_new();
        handle object = scene_host_buffer(s.scene, HEAP, 64), gate = scene_user_event(s.scene);
        struct scene_command unmap = {
            .kind = TRACE_UNMAP, .queue = s.first, .object = object, .mapped_pointer = HEAP};
        scene_enqueue(s.scene, (struct scene_command){.kind = TRACE_MAP,
                                                      .queue = s.first,
                                                      .regions = {scene_bytes(object, 0, 64, true)},
                                                      .mapped_pointer = HEAP,
                                                      .mapped_size = 64,
                                                      .blocking = true});
        if (unmaps_first)
            scene_enqueue(s.scene, unmap);
        scene_peek(s.scene, s.second, object, gate);
        uint64_t lent = s.scene->entry_ns;
        if (!unmaps_first)
            scene_enqueue(s.scene, unmap);
        note(s.scene, lent, TRACE_LOAN_CHANGED);
        scene_expect(s.scene, unmaps_first ? "host-memory-race error" : "");
    }
}

SCENE_TEST(a_race_with_a_read_into_its_own_host_pointer_gets_one_rule)
{
    for (int modes = 0; modes < 4; modes++) {
        bool other_writes = modes & 1, other_is_first = modes & 2;
        struct stage s = stage_new();
        handle object = scene_host_buffer(s.scene, HEAP, 64);
        if (other_is_first)
            (other_writes ? scene_fill : scene_peek)(s.scene, s.second, object, 0);
        scene_enqueue(s.scene, (struct scene_command){.queue = s.first,
                                                      .regions = {scene_bytes(object, 0, 64, false),
                                                                  scene_pointer(HEAP, 64, true)}});
        if (!other_is_first)
            (other_writes ? scene_fill : scene_peek)(s.scene, s.second, object, 0);
        scene_finish(s.scene, s.first);
        scene_expect(s.scene, other_writes ? "memory-race error" : "host-memory-race error");
    }
}

SCENE_TEST(the_memory_of_a_live_object_has_no_new_owner)
{
    for (int released = 0; released < 2; released++) {
        struct stage s = stage_new();
        handle object = scene_host_buffer(s.scene, HEAP, 64);
        scene_wait(s.scene, scene_fill(s.scene, s.first, object, 0));
        if (released)
            scene_release(s.scene, TRACE_OBJECT_MEMORY, object);
        s.scene->actor = 2;
        transfer(s, s.second, HEAP, false, 0);
        scene_expect(s.scene, released ? "" : "host-memory-race warning");
    }
}

SCENE_TEST(a_pending_unmap_reads_the_host_pointer)
{
    for (int waits = 0; waits < 2; waits++) {
        struct stage s = stage_new();
        handle object = scene_host_buffer(s.scene, HEAP, 64);
        struct scene_command command = {.kind = TRACE_MAP,
                                        .queue = s.first,
                                        .regions = {scene_bytes(object, 0, 64, true)},
                                        .mapped_pointer = HEAP,
                                        .mapped_size = 64,
                                        .blocking = true};
        scene_enqueue(s.scene, command);
        command = (struct scene_command){.kind = TRACE_UNMAP,
                                         .queue = s.first,
                                         .object = object,
                                         .mapped_pointer = HEAP,
                                         .wants_event = true};
        handle unmapped = scene_enqueue(s.scene, command);
        scene_flush(s.scene, s.first);
        scene_wait(s.scene, transfer(s, s.second, HEAP, true, waits ? unmapped : 0));
        scene_expect(s.scene, waits ? "" : "host-memory-race error");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fate_is_an_error_only_while_the_command_is_pending),
        cmocka_unit_test(an_access_is_an_error_only_if_it_conflicts_with_a_pending_command),
        cmocka_unit_test(an_access_is_shown_once_with_the_wait_that_ended_its_command),
        cmocka_unit_test(an_access_after_an_unknown_call_is_a_warning),
        cmocka_unit_test(a_change_is_excused_by_a_download_that_was_pending),
        cmocka_unit_test(a_pending_native_kernel_may_have_made_a_change_but_not_a_free),
        cmocka_unit_test(no_fix_blocks_on_a_command_that_the_host_holds_back),
        cmocka_unit_test(thousands_of_other_transfers_neither_lose_nor_make_an_excuse),
        cmocka_unit_test(two_commands_race_on_host_memory_unless_chained),
        cmocka_unit_test(only_static_memory_warns_when_timing_orders_it),
        cmocka_unit_test(host_pointer_objects_race_under_the_rule_for_their_root),
        cmocka_unit_test(a_read_into_its_own_host_pointer_does_not_race_with_itself),
        cmocka_unit_test(a_destructor_callback_may_free_the_host_pointer),
        cmocka_unit_test(an_unwaited_read_warns_only_after_a_normal_exit),
        cmocka_unit_test(an_unmap_excuses_a_change_only_to_earlier_loans),
        cmocka_unit_test(a_race_with_a_read_into_its_own_host_pointer_gets_one_rule),
        cmocka_unit_test(the_memory_of_a_live_object_has_no_new_owner),
        cmocka_unit_test(a_pending_unmap_reads_the_host_pointer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
