/* One build for several devices gives each the code that its own compiler makes. */
#include "rules/scene.h"

static const char source[] = "kernel void by_width(global int *p) { p[sizeof(size_t)] = 1; }\n"
                             "kernel void by_macro(global int *p)\n"
                             "{\n"
                             "#if __OPENCL_VERSION__ >= 200\n"
                             "    p[8] = 1;\n"
                             "#else\n"
                             "    p[4] = 1;\n"
                             "#endif\n"
                             "}\n";

static handle add_device(struct scene *scene, handle device, uint32_t bits, const char *version)
{
    struct trace_device facts = {device, device, bits, .version = writer_text(version)};
    scene_call(scene, "", (struct trace_record){.kind = TRACE_DEVICE, .device = facts});
    return device;
}

/* Launches on one of the two devices while a fill writes one element. */
static void expect(const char *name, bool on_small, uint64_t element, const char *findings)
{
    struct scene *scene = scene_new();
    const handle devices[] = {add_device(scene, 0xd1, 64, "OpenCL 3.0 large"),
                              add_device(scene, 0xd2, 32, "OpenCL 1.2 small")};
    handle program =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_PROGRAM,
                                                  .program.code = writer_text(source)});
    struct trace_build build = {.program = program, .device = devices[0], .devices = {devices, 2}};
    scene_call(scene, "clBuildProgram", (struct trace_record){.kind = TRACE_BUILD, .build = build});
    handle kernel =
        scene_create(scene, (struct trace_create){.object.type = TRACE_OBJECT_KERNEL,
                                                  .kernel = {program, 0, writer_text(name)}});
    scene->device = devices[on_small];
    handle buffer = scene_buffer(scene, 4096);
    scene_set_arg(scene, kernel, 0, buffer);
    scene_enqueue(scene, (struct scene_command){.kind = TRACE_LAUNCH,
                                                .queue = scene_queue(scene, false),
                                                .object = kernel,
                                                .work_items = 1});
    scene_enqueue(scene,
                  (struct scene_command){.function = "clEnqueueFillBuffer",
                                         .queue = scene_queue(scene, false),
                                         .regions = {scene_bytes(buffer, 4 * element, 4, true)}});
    assert_int_equal(scene_analyse(scene)->totals.launches_without_source, 0);
    scene_expect(scene, findings);
}

static void expect_own_code(const char *name)
{
    expect(name, false, 8, "memory-race error");
    expect(name, false, 4, "");
    expect(name, true, 4, "memory-race error");
    expect(name, true, 8, "");
}

SCENE_TEST(each_device_has_its_own_address_width)
{
    expect_own_code("by_width");
}

SCENE_TEST(each_device_has_its_own_macros)
{
    expect_own_code("by_macro");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_has_its_own_address_width),
        cmocka_unit_test(each_device_has_its_own_macros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
