/* Program-scope variables, which only a kernel's code shows. */
#include "rules/scene.h"

static const char source[] =
    "global int table[32];\n"
    "kernel void low(void) { table[get_global_id(0)] = 1; }\n"
    "kernel void high(void) { table[16 + get_global_id(0)] = 1; }\n"
    "kernel void count(void) { static global int n; atomic_inc(&n); }\n"
    "kernel void other(void) { static global int n; if (!get_global_id(0)) n = 1; }\n";

static handle build(struct scene *scene)
{
    handle program =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_PROGRAM,
                                                  .program.code = writer_text(source)});
    scene_call(scene, "clBuildProgram",
               (struct trace_record){
                   .kind = TRACE_BUILD,
                   .build = {.program = program, .options = writer_text("-cl-std=CL2.0")}});
    return program;
}

static void launch(struct scene *scene, handle queue, handle program, const char *name)
{
    struct trace_create kernel = {.object.type = TRACE_OBJECT_KERNEL,
                                  .kernel = {program, 0, writer_text(name)}};
    scene_launch(scene, queue, scene_create(scene, kernel));
}

SCENE_TEST(unordered_launches_race_on_a_variable)
{
    struct stage s = stage_new();
    handle program = build(s.scene);
    launch(s.scene, s.first, program, "high");
    launch(s.scene, s.second, program, "high");
    assert_int_equal(scene_analyse(s.scene)->findings.count, 1);
    assert_string_equal(s.scene->verdict.findings.items[0].sites.items[0].detail,
                        "kernel high, bytes 64..127 of variable 'table'");
    scene_expect(s.scene, "memory-race error");
}

SCENE_TEST(other_bytes_variables_programs_and_devices_are_apart)
{
    struct stage s = stage_new();
    handle program = build(s.scene);
    launch(s.scene, s.first, program, "low");
    launch(s.scene, s.second, program, "high");
    launch(s.scene, s.first, program, "count");
    launch(s.scene, s.second, program, "count");
    launch(s.scene, s.first, program, "other");
    launch(s.scene, s.second, build(s.scene), "low");
    s.scene->device = scene_device(s.scene);
    launch(s.scene, scene_queue(s.scene, false), program, "low");
    assert_int_equal(scene_analyse(s.scene)->totals.launches_without_source, 0);
    scene_expect(s.scene, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unordered_launches_race_on_a_variable),
        cmocka_unit_test(other_bytes_variables_programs_and_devices_are_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
