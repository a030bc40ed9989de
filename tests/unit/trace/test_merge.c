/* Streams are merged into one order of steps. */
#include "reading.h"

static void many_threads_come_out_in_order_of_time(void **state)
{
    (void)state;
    enum { ACTORS = 100, CALLS = 40000 };
    struct random random = random_seeded(1);
    uint64_t busy_until[ACTORS] = {0};
    struct trace_writer *writer = writer_open(scratch_path());
    for (int i = 0; i < CALLS; i++) {
        /* Few actors at first, so that streams also begin late. */
        uint32_t actor = random_below(&random, 1 + (uint32_t)i * ACTORS / CALLS);
        uint64_t entry_ns = busy_until[actor] + 1 + random_below(&random, 1 + 50 * actor);
        busy_until[actor] = entry_ns + random_below(&random, 100);
        add_finish(writer, actor + 1, entry_ns, busy_until[actor]);
    }
    writer_close(writer);
    struct reading reading = read_scratch();
    assert_int_equal(reading.entries, CALLS);
    assert_int_equal(reading.returns, CALLS);
    assert_int_equal(reading.ending, TRACE_EXITED);
}

static void a_call_is_whole_before_and_after_what_nests_in_it(void **state)
{
    (void)state;
    enum { NESTED = 20000, END_NS = 10 * NESTED };
    struct trace_writer *writer = writer_open(scratch_path());
    writer_add(writer, &(struct trace_record){TRACE_BUILD, 1, "clBuildProgram", 100, 0, 1, END_NS,
                                              -11, .build.options = writer_text("-w")});
    writer_add(writer,
               &(struct trace_record){TRACE_CALLBACK, 2, "", 102, 0, 2, END_NS, .status = 0});
    for (uint64_t i = 1; i <= NESTED; i++)
        add_finish(writer, 2, 10 * i - 5, 10 * i);
    writer_close(writer);
    struct trace *trace = open_trace(scratch_path());
    struct trace_step step;
    for (int i = 0; i < 2 * NESTED + 4; i++) {
        assert_true(trace_next(trace, &step));
        int depth = i < 2 * NESTED + 3 - i ? i : 2 * NESTED + 3 - i;
        assert_int_equal(step.record->kind, depth > 1 ? TRACE_FINISH
                                            : depth   ? TRACE_CALLBACK
                                                      : TRACE_BUILD);
        if (depth)
            continue;
        assert_int_equal(step.record->status, -11);
        assert_int_equal(step.record->return_ns, END_NS);
        assert_memory_equal(step.record->build.options.data, "-w", 2);
    }
    assert_false(trace_next(trace, &step));
    assert_false(trace_next(trace, &step));
    assert_true(trace_progress(trace) == 1);
    trace_close(trace);
}

static void a_call_that_never_returns_holds_no_other_up(void **state)
{
    (void)state;
    struct trace_writer *writer = writer_open(scratch_path());
    writer_header(writer)->exited = false;
    add_finish(writer, 1, 10, TRACE_NEVER);
    add_finish(writer, 2, 20, 30);
    writer_close(writer);
    struct reading reading = read_scratch();
    assert_int_equal(reading.entries, 2);
    assert_int_equal(reading.returns, 1);
    assert_int_equal(reading.ending, TRACE_KILLED);
}

static void a_set_comes_once_unless_it_took_time(void **state)
{
    (void)state;
    struct trace_writer *writer = writer_open(scratch_path());
    for (uint64_t i = 0; i < 3; i++)
        writer_add(writer,
                   &(struct trace_record){TRACE_SET_ARG, 1, "clSetKernelArg", .entry_ns = 10 + i,
                                          .return_ns = i < 2 ? 10 + i : 20,
                                          .set_arg = {.size = sizeof i, .value = {&i, sizeof i}}});
    writer_close(writer);
    struct reading reading = read_scratch();
    assert_int_equal(reading.entries, 3);
    assert_int_equal(reading.returns, 1);
    assert_int_equal(reading.ending, TRACE_EXITED);
}

static void all_threads_end_where_recording_stopped(void **state)
{
    (void)state;
    struct trace_writer *writer = writer_open(scratch_path());
    writer_header(writer)->stop = FORMAT_CAPPED;
    writer_header(writer)->stop_ns = 25;
    add_finish(writer, 1, 10, 30);
    add_finish(writer, 2, 20, 24);
    add_finish(writer, 2, 25, 26);
    writer_close(writer);
    struct trace *trace = open_trace(scratch_path());
    struct trace_step step;
    assert_true(trace_next(trace, &step));
    assert_true(step.record->return_ns == TRACE_NEVER);
    trace_close(trace);
    struct reading reading = read_scratch();
    assert_int_equal(reading.last_ns, 24);
    assert_int_equal(reading.ending, TRACE_CAPPED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_threads_come_out_in_order_of_time),
        cmocka_unit_test(a_call_is_whole_before_and_after_what_nests_in_it),
        cmocka_unit_test(a_call_that_never_returns_holds_no_other_up),
        cmocka_unit_test(a_set_comes_once_unless_it_took_time),
        cmocka_unit_test(all_threads_end_where_recording_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
