/* The executor's interface: the details of hazards, its limits, and bad input. */
#include "kernel/compile/text.h"
#include "kernel/execute/protocol/messages.h"
#include "sketch.h"

static const char *const sound_source = "kernel void k(global int *a) { a[get_global_id(0)] = 7; }";

static const struct execute_result *run(void **state, const char *source, const char *launch)
{
    struct sketch *sketch = sketch_read(launch);
    const struct execute_result *result = sketch_run(*state, source, "-cl-std=CL2.0", sketch);
    sketch_free(sketch);
    return result;
}

static const struct execute_hazard *only_hazard(const struct execute_result *result)
{
    assert_null(result->unchecked);
    assert_int_equal(result->hazard_count, 1);
    return result->hazards;
}

static void assert_event(const struct execute_event *event, enum execute_action action,
                         uint32_t line, uint64_t item, int64_t offset)
{
    assert_int_equal(event->action, action);
    assert_int_equal(event->place ? event->place->line : 0, line);
    assert_int_equal(*event->global_id, item);
    assert_int_equal(event->offset, offset);
}

static void assert_unchecked(const struct execute_result *result, const char *part)
{
    assert_non_null(result->unchecked);
    assert_non_null(result->remedy);
    assert_null(result->footprints);
    if (!strstr(result->unchecked, part))
        fail_msg("'%s' lacks '%s'", result->unchecked, part);
}

static void assert_still_works(void **state)
{
    assert_int_equal(*(const int *)run(state, sound_source, "1 zeros:1")->outputs->bytes, 7);
}

static void an_overrun_names_its_first_item(void **state)
{
    const struct execute_hazard *hazard =
        only_hazard(run(state,
                        "kernel void k(int n, global short *a)\n{\n    a[get_global_id(0) - n * "
                        "get_global_id(1)] = 1;\n}",
                        "2x4/2x2+1x0 9 zeros:2"));
    assert_int_equal(hazard->kind, EXECUTE_OUT_OF_BOUNDS);
    assert_int_equal(hazard->count, 6);
    assert_int_equal(hazard->target.argument, 1);
    assert_int_equal(hazard->target.object, 0);
    assert_int_equal(hazard->target.size, 8);
    assert_event(hazard->events, EXECUTE_WRITES, 3, 1, -16);
    assert_int_equal(hazard->events->size, 2);
    assert_int_equal(hazard->events->local_id[1], 1);
    assert_non_null(strstr(hazard->events->place->text, "a[get_global_id(0)"));
}

static void a_race_names_both_sides(void **state)
{
    const struct execute_hazard *hazard =
        only_hazard(run(state,
                        "kernel void k(global int *a)\n{\nif (get_global_id(0) == 5) a[3] = 1;\n"
                        "if (get_global_id(0) == 9) a[0] = a[3];\n}",
                        "16/4 zeros:4"));
    assert_event(&hazard->events[0], EXECUTE_WRITES, 3, 5, 12);
    assert_event(&hazard->events[1], EXECUTE_READS, 4, 9, 12);
    assert_int_equal(*hazard->events[1].group_id, 2);
}

static void uninitialised_bytes_name_their_origin(void **state)
{
    const struct execute_hazard *hazard =
        only_hazard(run(state,
                        "kernel void k(global int *in, global int *out)\n{\nlocal int copy;\n"
                        "if (get_local_id(0) == 0) copy = in[2];\nbarrier(1);\n"
                        "if (get_local_id(0) == 1) *out = copy + 1;\n}",
                        "2/2 unset:4 zeros:1"));
    assert_string_equal(hazard->target.name, "in");
    assert_event(&hazard->events[0], EXECUTE_WRITES, 6, 1, 0);
    assert_event(&hazard->events[1], EXECUTE_READS, 4, 0, 8);
}

static void a_divergence_names_the_item_that_left(void **state)
{
    const struct execute_hazard *hazard = only_hazard(
        run(state, "kernel void k(void)\n{\nif (get_global_id(0) != 6) barrier(1);\n}", "8/4"));
    assert_event(&hazard->events[0], EXECUTE_CALLS, 3, 4, 0);
    assert_string_equal(hazard->events->function, "barrier");
    assert_event(&hazard->events[1], EXECUTE_ENDS, 0, 6, 0);
}

static void a_footprint_says_if_it_rests_on_rounding(void **state)
{
    assert_false(
        run(state, "kernel void k(global float *a) { a[(int)floor(*a)] = exp(*a); }", "1 zeros:2")
            ->footprints->is_inexact);
    assert_true(run(state,
                    "kernel void k(global float *a) { float e[] = {exp(*a)}; a[(int)*e] = 0; }",
                    "1 zeros:2")
                    ->footprints->is_inexact);
    assert_true(run(state, "kernel void k(global float *a) { a[1] = exp(*a); a[(int)a[1]] = 0; }",
                    "1 zeros:2")
                    ->footprints->is_inexact);
    assert_false(
        run(state, "kernel void k(global float *a) { a[(int)a[1]] = exp(*a); }", "1 zeros:2")
            ->footprints->is_inexact);
    assert_true(run(state,
                    "kernel void k(global int *a, read_only image2d_t m) "
                    "{ a[(int)read_imagef(m, CLK_FILTER_LINEAR, (float2)1).x] = 0; }",
                    "1 zeros:2 zeros:4/2x2")
                    ->footprints->is_inexact);
}

static void variables_go_from_launch_to_launch(void **state)
{
    const char *source = "global int n = 5; kernel void k(global int *a) { *a = ++n; }";
    const struct execute_result *result = run(state, source, "1 zeros:1");
    assert_int_equal(result->output_count, 2);
    assert_string_equal(result->outputs[1].variable, "n");
    assert_int_equal(*(const int *)result->outputs[1].bytes, 6);

    struct sketch *sketch = sketch_read("1 zeros:1 [40]");
    sketch->objects[1].variable = "n";
    assert_int_equal(
        *(const int *)sketch_run(*state, source, "-cl-std=CL2.0", sketch)->outputs->bytes, 41);
    sketch_free(sketch);
}

static void threads_do_not_change_the_result(void **state)
{
    static const char *const bodies[] = {
        "a[i] = i;", "a[i] = i; if (i % 99991 == 99990) a[i - 70000] = 1;",
        "a[i + (i > 250000) * 9] = 1;", "a[1 + atomic_inc(a)] = atomic_xchg(a + 300001, i);"};
    struct sketch *sketch = sketch_read("300000/100 zeros:300002");
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        char *source = alloc_format("kernel void k(global int *a) { int i = get_global_id(0); %s }",
                                    bodies[i]);
        char *digests[2];
        sketch->launch.first_pass = EXECUTE_QUICK;
        for (size_t k = 0; k < COUNT_OF(digests); k++) {
            sketch->launch.limits.threads = k ? 7 : 1;
            digests[k] = sketch_digest(sketch_run(*state, source, "", sketch), &sketch->launch);
        }
        assert_string_equal(digests[0], digests[1]);
        free(digests[0]);
        free(digests[1]);
        free(source);
    }
    sketch_free(sketch);
}

static void a_launch_stops_at_the_limit_on_memory(void **state)
{
    struct sketch *sketch = sketch_read("1 absent:1");
    sketch->storages->size = UINT64_C(1) << 50;
    const struct execute_result *result = sketch_run(*state, sound_source, "", sketch);
    assert_unchecked(result, "MiB of memory");
    assert_true(result->is_over_limit);
    sketch_free(sketch);

    sketch = sketch_read("4096/4096 zeros:1");
    sketch->launch.limits.memory = 200 << 20;
    assert_unchecked(
        sketch_run(*state,
                   "kernel void k(global int *a) { int big[1 << 20]; big[*a] = 1; barrier(1); }",
                   "", sketch),
        "over 200 MiB of memory");
    sketch_free(sketch);
    assert_still_works(state);
}

static void a_launch_stops_at_the_limit_on_time(void **state)
{
    struct sketch *sketch = sketch_read("1000000000000/1");
    sketch->launch.limits.seconds = 1;
    assert_unchecked(sketch_run(*state, "kernel void k(void) {}", "", sketch), "over 1 s");
    sketch_free(sketch);
    assert_still_works(state);
}

static void what_cannot_be_run_has_a_cause(void **state)
{
    assert_unchecked(
        run(state, "kernel void k(global int *a) { int big[1 << 28]; big[*a] = 1; }", "1 zeros:1"),
        "private memory");
    assert_unchecked(run(state, "kernel void k(local int *a) { *a = 1; }", "1 local:4000000000"),
                     "local memory");
    assert_unchecked(run(state, sound_source, "1000000/1000000 zeros:1"), "work-items in a group");
    assert_unchecked(run(state, sound_source, "1"), "argument 0");
    assert_still_works(state);
}

static void a_damaged_launch_is_refused(void **state)
{
    for (unsigned damage = 0; damage < 5; damage++) {
        struct sketch *sketch = sketch_read("1 unset:4/2x2");
        sketch->arguments->object += damage == 0;
        sketch->objects->storage += damage == 1;
        sketch->objects->offset -= damage == 2;
        sketch->objects->image.layout.pitch[0] += damage == 3;
        sketch->unset->count += damage == 4;
        assert_unchecked(sketch_run(*state, sound_source, "", sketch), "do not fit together");
        sketch_free(sketch);
    }
}

static void a_short_reply_is_noticed(void **state)
{
    struct execute_result result = *run(state, sound_source, "2 zeros:1");
    struct wire whole = {0};
    messages_reply(&whole, &result, 1);
    for (size_t size = 0; size <= whole.bytes.count; size++) {
        struct wire part = {.bytes = {alloc_copy(whole.bytes.items, size), size, size},
                            .is_reading = true};
        messages_reply(&part, &result, 1);
        assert_int_equal(part.is_broken, size < whole.bytes.count);
        ARRAY_FREE(&part.bytes);
    }
    ARRAY_FREE(&whole.bytes);
}

#ifdef SPIRV
static void spirv_runs_like_its_source(void **state)
{
    const struct sketch_tools *tools = *state;
    struct text code = text_read(SPIRV, SIZE_MAX);
    struct kernel_program *program = kernel_program_create(
        tools->analyzer,
        &(struct trace_program){.origin = TRACE_FROM_IL, .code = {code.data, code.size}});
    program = kernel_program_build(tools->analyzer, program, &(struct trace_build){0}, NULL, NULL);
    struct kernel_code *kernel = fixture_code(tools->analyzer, program, "k");
    struct sketch *sketch = sketch_read("8/4 ramp:8 zeros:9");
    const struct execute_result *result = executor_run(tools->executor, kernel, &sketch->launch);
    assert_int_equal(result->hazard_count, 0);
    assert_memory_equal(result->outputs[1].bytes, ((int[]){3, 2, 2, 2, 7, 6, 5, 4, 8}),
                        9 * sizeof(int));
    sketch->objects[1].size -= sizeof(int);
    assert_int_equal(only_hazard(executor_run(tools->executor, kernel, &sketch->launch))->kind,
                     EXECUTE_OUT_OF_BOUNDS);
    sketch_free(sketch);
    free(code.data);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overrun_names_its_first_item),
        cmocka_unit_test(a_race_names_both_sides),
        cmocka_unit_test(uninitialised_bytes_name_their_origin),
        cmocka_unit_test(a_divergence_names_the_item_that_left),
        cmocka_unit_test(a_footprint_says_if_it_rests_on_rounding),
        cmocka_unit_test(variables_go_from_launch_to_launch),
        cmocka_unit_test(threads_do_not_change_the_result),
        cmocka_unit_test(a_launch_stops_at_the_limit_on_memory),
        cmocka_unit_test(a_launch_stops_at_the_limit_on_time),
        cmocka_unit_test(what_cannot_be_run_has_a_cause),
        cmocka_unit_test(a_damaged_launch_is_refused),
        cmocka_unit_test(a_short_reply_is_noticed),
#ifdef SPIRV
        cmocka_unit_test(spirv_runs_like_its_source),
#endif
    };
    return cmocka_run_group_tests(tests, sketch_setup, sketch_teardown);
}
