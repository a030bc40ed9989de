/* A launch takes the place of an earlier one in the history only if they touch the same bytes. */
#include "rules/scene.h"

static const char source[] = "kernel void put(global char *out, ulong first, ulong value)\n"
                             "{ out[first + get_global_id(0)] = value; }\n";

static handle create_kernel(struct stage s)
{
    handle program =
        scene_create(s.scene, (struct trace_create){.object.type = TRACE_OBJECT_PROGRAM,
                                                    .program.code = writer_text(source)});
    scene_call(s.scene, "clBuildProgram",
               (struct trace_record){.kind = TRACE_BUILD, .build.program = program});
    handle kernel =
        scene_create(s.scene, (struct trace_create){.object.type = TRACE_OBJECT_KERNEL,
                                                    .kernel = {program, 0, writer_text("put")}});
    scene_set_arg(s.scene, kernel, 0, s.buffer);
    return kernel;
}

static void put(struct stage s, handle kernel, uint64_t first, uint64_t value)
{
    s.scene->fixed_site = 100;
    scene_set_arg(s.scene, kernel, 1, first);
    scene_set_arg(s.scene, kernel, 2, value);
    scene_enqueue(s.scene,
                  (struct scene_command){
                      .kind = TRACE_LAUNCH, .queue = s.first, .object = kernel, .work_items = 16});
    s.scene->fixed_site = 0;
}

SCENE_TEST(a_launch_on_other_bytes_leaves_the_earlier_one)
{
    for (uint64_t first = 0; first <= 64; first += 64) {
        struct stage s = stage_new();
        handle kernel = create_kernel(s);
        put(s, kernel, first, 1);
        put(s, kernel, 128, 1);
        put(s, kernel, 128, 2);
        scene_peek(s.scene, s.second, s.buffer, 0);
        scene_expect(s.scene, first == 0 ? "memory-race error" : "");
    }
}

SCENE_TEST(a_long_loop_with_no_wait_loses_nothing)
{
    enum { LAUNCHES = 250000 }; /* more than the history could hold */
    struct stage s = stage_new();
    handle kernel = create_kernel(s);
    for (uint64_t i = 0; i < LAUNCHES; i++)
        put(s, kernel, i % 2 * 64, i);
    scene_peek(s.scene, s.second, s.buffer, 0);
    scene_analyse(s.scene);
    assert_false(scene_has_gap(s.scene, "not every pair was compared"));
    scene_expect(s.scene, "memory-race error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_on_other_bytes_leaves_the_earlier_one),
        cmocka_unit_test(a_long_loop_with_no_wait_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
