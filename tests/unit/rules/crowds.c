/* With very many accesses, queues, mappings or handles the replay takes other paths, which must
 * give the same verdicts. */
#include "rules/scene.h"

enum { PITCH = 256, ROWS = 96, RECTANGLES = 300 };

static void write_region(struct scene *scene, handle queue, struct trace_region region)
{
    scene_enqueue(scene, (struct scene_command){.queue = queue, .regions = {region}});
}

static struct trace_region random_rectangle(struct random *random, handle buffer)
{
    /* Columns, tiles, tiles that run past the end of a row, and every other row. */
    uint64_t rows =
        random_below(random, 8) ? 1 + random_below(random, 6) : 20 + random_below(random, 20);
    uint64_t pitch = random_below(random, 8) ? PITCH : 2 * PITCH;
    struct trace_region region =
        scene_bytes(buffer, random_below(random, PITCH * ROWS), 1 + random_below(random, 6), true);
    region.extent[1] = rows;
    region.row_pitch = pitch;
    region.slice_pitch = pitch * rows;
    return region;
}

static bool rectangles_meet(const struct trace_region *a, const struct trace_region *b)
{
    for (uint64_t i = 0; i < a->extent[1]; i++) {
        for (uint64_t k = 0; k < b->extent[1]; k++) {
            uint64_t one = a->origin[0] + i * a->row_pitch, other = b->origin[0] + k * b->row_pitch;
            if (one < other + b->extent[0] && other < one + a->extent[0])
                return true;
        }
    }
    return false;
}

SCENE_TEST(every_pair_of_rectangles_that_meet_is_found)
{
    for (uint32_t seed = 0; seed < 10; seed++) {
        struct random random = random_seeded(seed);
        struct stage s = stage_new();
        handle matrix = scene_buffer(s.scene, (uint64_t)2 * PITCH * ROWS);
        struct trace_region made[RECTANGLES];
        size_t pairs = 0;
        for (size_t i = 0; i < RECTANGLES; i++) {
            made[i] = random_rectangle(&random, matrix);
            write_region(s.scene, i % 2 ? s.first : s.second, made[i]);
            for (size_t earlier = !(i % 2); earlier < i; earlier += 2)
                pairs += rectangles_meet(&made[earlier], &made[i]);
        }
        assert_true(pairs > 10);
        assert_int_equal(scene_analyse(s.scene)->findings.count, pairs);
        scene_free(s.scene);
    }
}

SCENE_TEST(each_of_many_queues_is_still_searched)
{
    enum { QUEUES = 400 };
    for (uint64_t target = 0; target <= QUEUES; target += QUEUES / 4) {
        struct stage s = stage_new();
        handle queues[QUEUES];
        for (uint64_t round = 0; round < 2; round++) {
            for (uint64_t i = 0; i < QUEUES; i++) {
                queues[i] = round ? queues[i] : scene_queue(s.scene, false);
                write_region(s.scene, queues[i], scene_bytes(s.buffer, 8 * i + 4 * round, 4, true));
            }
        }
        write_region(s.scene, s.first, scene_bytes(s.buffer, 8 * target, 4, true));
        scene_expect(s.scene, target < QUEUES ? "memory-race error" : "");
    }
}

SCENE_TEST(a_crowd_of_one_race_hides_no_other)
{
    enum { LONE = 1001, CROWD, READER };
    struct stage s = stage_new();
    s.scene->fixed_site = LONE;
    scene_fill(s.scene, s.first, s.buffer, 0);
    s.scene->fixed_site = CROWD;
    for (int i = 0; i < 500; i++)
        scene_fill(s.scene, scene_queue(s.scene, false), s.buffer, 0);
    s.scene->fixed_site = READER;
    scene_peek(s.scene, s.second, s.buffer, 0);
    assert_int_equal(scene_analyse(s.scene)->findings.count, 4);
    scene_free(s.scene);
}

SCENE_TEST(a_chain_through_thousands_of_queues_is_followed_exactly)
{
    for (int is_racy = 0; is_racy < 2; is_racy++) {
        struct stage s = stage_new();
        handle link = 0, other = scene_buffer(s.scene, 64);
        link = scene_fill(s.scene, s.first, other, 0);
        scene_flush(s.scene, s.first);
        for (int i = 0; i < 6000; i++) {
            handle queue = scene_queue(s.scene, false), previous = link;
            link = scene_fill(s.scene, queue, s.buffer, previous);
            scene_flush(s.scene, queue);
            scene_release(s.scene, TRACE_OBJECT_EVENT, previous);
        }
        scene_peek(s.scene, s.second, other, is_racy ? 0 : link);
        scene_analyse(s.scene);
        assert_false(scene_has_gap(s.scene, "not every pair") || scene_has_gap(s.scene, "event"));
        scene_expect(s.scene, is_racy ? "memory-race error" : "");
    }
}

static void map(struct stage s, uint64_t first)
{
    scene_enqueue(s.scene,
                  (struct scene_command){.kind = TRACE_MAP,
                                         .queue = s.first,
                                         .blocking = true,
                                         .regions = {scene_bytes(s.buffer, first, 8, true)},
                                         .mapped_pointer = 0x70000 + first,
                                         .mapped_size = 8});
}

SCENE_TEST(the_first_of_many_mappings_is_still_found)
{
    enum { MAPS = 500, OVERLAPPING_MAP = 0, COMMAND, UNMAPPED, ENDINGS };
    static const char *const verdicts[] = {"mapped-access error", "mapped-access error", ""};
    for (int ending = 0; ending < ENDINGS; ending++) {
        struct stage s = stage_new();
        s.scene->fixed_site = 1000;
        for (uint64_t i = 0; i < MAPS; i++)
            map(s, 8 * i);
        for (uint64_t i = 0; ending == UNMAPPED && i < MAPS; i++)
            scene_enqueue(s.scene, (struct scene_command){.kind = TRACE_UNMAP,
                                                          .queue = s.first,
                                                          .object = s.buffer,
                                                          .mapped_pointer = 0x70000 + 8 * i});
        s.scene->fixed_site = 0;
        if (ending == OVERLAPPING_MAP)
            map(s, 0);
        else
            write_region(s.scene, s.first, scene_bytes(s.buffer, 0, 8, true));
        scene_expect(s.scene, verdicts[ending]);
    }
}

/* A kernel with this argument weighs as much as thousands of buffers. */
static handle heavy_kernel(struct scene *scene)
{
    handle kernel = scene_kernel(scene);
    scene_set_arg(scene, kernel, 4000, 1);
    return kernel;
}

SCENE_TEST(leaked_objects_push_out_no_others)
{
    struct stage s = stage_new();
    handle event = scene_fill(s.scene, s.first, s.buffer, 0), first_kernel = heavy_kernel(s.scene);
    for (int i = 0; i < 40; i++)
        heavy_kernel(s.scene);
    scene_launch(s.scene, s.first, first_kernel);
    scene_peek(s.scene, s.second, s.buffer, event);
    scene_fill(s.scene, s.first, s.buffer, 0);
    scene_analyse(s.scene);
    assert_true(scene_has_gap(s.scene, "the creation of the kernel"));
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(an_object_in_use_outlasts_newer_ones_of_its_type)
{
    struct stage s = stage_new();
    handle kernel = scene_kernel(s.scene);
    for (int i = 0; i < 40; i++) {
        heavy_kernel(s.scene);
        for (int k = 0; k < 100; k++)
            scene_user_event(s.scene);
        scene_launch(s.scene, s.first, kernel);
    }
    scene_analyse(s.scene);
    assert_false(scene_has_gap(s.scene, "the creation of the kernel"));
    scene_expect(s.scene, "");
}

SCENE_TEST(a_digest_teaches_only_those_who_recall_it)
{
    static const char *const verdicts[] = {"memory-race warning", "", "memory-race warning"};
    for (uint64_t recalled = 0; recalled < 3; recalled++) {
        struct stage s = stage_new();
        scene_fill(s.scene, s.first, s.buffer, 0);
        scene_finish(s.scene, s.first);
        struct trace_knowledge item = {1, s.scene->latest[1], 0};
        s.scene->actor = 2;
        scene_call(s.scene, "",
                   (struct trace_record){.kind = TRACE_SYNC, .sync = {&item, 1, .defines = 1}});
        scene_call(s.scene, "",
                   (struct trace_record){.kind = TRACE_SYNC, .sync.recalls = recalled});
        scene_fill(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, verdicts[recalled]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_rectangles_that_meet_is_found),
        cmocka_unit_test(each_of_many_queues_is_still_searched),
        cmocka_unit_test(a_crowd_of_one_race_hides_no_other),
        cmocka_unit_test(a_chain_through_thousands_of_queues_is_followed_exactly),
        cmocka_unit_test(the_first_of_many_mappings_is_still_found),
        cmocka_unit_test(leaked_objects_push_out_no_others),
        cmocka_unit_test(an_object_in_use_outlasts_newer_ones_of_its_type),
        cmocka_unit_test(a_digest_teaches_only_those_who_recall_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
