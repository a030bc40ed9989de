/* A launch counts as analysed only if the checks covered all of its groups. */
#include "rules/scene.h"

static const char source[] = "kernel void regular(global int *p) { p[get_global_id(0)] = 1; }\n"
                             "kernel void hashed(global int *p)\n"
                             "{\n"
                             "    uint i = get_global_id(0);\n"
                             "    p[(i * 2654435761u) & 0xfffff] = i;\n"
                             "}\n";

static struct scene *launch(const char *name)
{
    enum { WORK_ITEMS = 1 << 20 };
    struct scene *scene = scene_new();
    handle program =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_PROGRAM,
                                                  .program.code = writer_text(source)});
    scene_call(scene, "clBuildProgram",
               (struct trace_record){.kind = TRACE_BUILD, .build.program = program});
    handle kernel =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_KERNEL,
                                                  .kernel = {program, 0, writer_text(name)}});
    scene_set_arg(scene, kernel, 0, scene_buffer(scene, WORK_ITEMS * sizeof(int)));
    scene_enqueue(scene, (struct scene_command){.kind = TRACE_LAUNCH,
                                                .queue = scene_queue(scene, false),
                                                .object = kernel,
                                                .work_items = WORK_ITEMS});
    return scene;
}

SCENE_TEST(a_regular_launch_is_checked_whole)
{
    struct scene *scene = launch("regular");
    assert_int_equal(scene_analyse(scene)->totals.launches_partly_checked, 0);
    assert_false(scene_has_gap(scene, "work-item-race"));
    scene_expect(scene, "");
}

SCENE_TEST(a_sampled_launch_is_checked_in_part)
{
    struct scene *scene = launch("hashed");
    assert_int_equal(scene_analyse(scene)->totals.launches_partly_checked, 1);
    assert_true(scene_has_gap(scene, "work-item-race"));
    scene_expect(scene, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_regular_launch_is_checked_whole),
        cmocka_unit_test(a_sampled_launch_is_checked_in_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
