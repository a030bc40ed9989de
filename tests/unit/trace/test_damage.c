/* Files that are no traces are refused, and damaged ones are read as far as they are sound. */
#include "reading.h"

#include <stdio.h>
#include <sys/resource.h>

static void assert_refused(const char *path, const char *cause)
{
    char *error = NULL, expected[300];
    assert_null(trace_open(path, &error));
    snprintf(expected, sizeof expected, "%s: %s", path, cause);
    assert_string_equal(error, expected);
    free(error);
}

static struct reading assert_damaged(const char *cause)
{
    struct reading reading = read_scratch();
    if (!strstr(reading.damage, cause))
        fail_msg("the damage is \"%s\", not \"%s\"", reading.damage, cause);
    return reading;
}

static void what_is_no_trace_is_refused_with_the_cause(void **state)
{
    (void)state;
    assert_refused("no/such/file", "No such file or directory");
    assert_refused(".", "not a regular file");
    scratch_truncate(0);
    assert_refused(scratch_path(), "the file is empty");
    scratch_patch("hello\n", 6, 0);
    assert_refused(scratch_path(), "not a clrace trace");
    samples_write(scratch_path());
    scratch_patch("\1", 1, offsetof(struct format_header, first_chunk));
    assert_refused(scratch_path(), "the trace's header is damaged");
    scratch_truncate(100);
    assert_refused(scratch_path(), "the trace is cut short inside its header");
    scratch_patch("\3", 1, offsetof(struct format_header, version));
    assert_refused(scratch_path(), "trace format version 3 is newer than this clrace reads (2)");
}

static void a_cut_file_gives_the_calls_up_to_some_time_with_no_gap(void **state)
{
    (void)state;
    write_turns(3000);
    size_t longest = 0;
    for (size_t size = scratch_size() - 1; size >= sizeof(struct format_header); size -= 509) {
        scratch_truncate(size);
        struct reading reading = assert_damaged("cut short");
        assert_int_equal(reading.entries, reading.last_ns / 10);
        longest = reading.entries > longest ? reading.entries : longest;
    }
    assert_int_equal(longest, 3000);
}

/* Format 1 has no checksums, so its reader meets whatever a change makes of the records. */
static void any_changed_byte_of_format_1_is_survived(void **state)
{
    (void)state;
    struct random random = random_seeded(2);
    scratch_copy(FORMATS_FOLDER "/version-1.clrace");
    size_t damaged_count = 0;
    for (int i = 0; i < 2000; i++) {
        uint64_t offset = i % 4 ? 2 * FORMAT_ALIGNMENT + random_below(&random, 1100)
                                : FORMAT_ALIGNMENT + random_below(&random, 900);
        uint8_t before, after = (uint8_t)random_below(&random, 256);
        scratch_read(&before, 1, offset);
        scratch_patch(&after, 1, offset);
        damaged_count += read_scratch().ending == TRACE_DAMAGED;
        scratch_patch(&before, 1, offset);
    }
    assert_in_range(damaged_count, 500, 1999);
}

static void format_1_may_have_chunks_that_were_never_begun(void **state)
{
    (void)state;
    scratch_copy(FORMATS_FOLDER "/version-1.clrace");
    size_t size = scratch_size();
    scratch_truncate(size + 3 * FORMAT_ALIGNMENT);
    assert_int_equal(read_scratch().ending, TRACE_EXITED);
    scratch_truncate(size - FORMAT_ALIGNMENT + 500);
    assert_true(assert_damaged("cut short").entries > 0);
}

static void write_after_one_call(struct trace_record record)
{
    struct trace_writer *writer = writer_open(scratch_path());
    add_finish(writer, 1, 10, 20);
    writer_add(writer, &record);
    writer_close(writer);
}

static void impossible_records_end_the_trace(void **state)
{
    (void)state;
    write_after_one_call((struct trace_record){TRACE_RETAIN, 1, "f", 101, .entry_ns = 30,
                                               .reference.object.type = TRACE_OBJECT_COUNT});
    assert_int_equal(assert_damaged("bad field").returns, 1);
    write_after_one_call((struct trace_record){TRACE_FLUSH, 0, "f", .entry_ns = 30});
    assert_damaged("no actor");
    write_after_one_call((struct trace_record){TRACE_FLUSH, 1, "f", .entry_ns = TRACE_NEVER - 1});
    assert_damaged("no valid time");
    write_after_one_call((struct trace_record){TRACE_FLUSH, 1, "f", .entry_ns = 15});
    assert_int_equal(assert_damaged("overlap").entries, 1);
}

/* A region of 6 bytes in the file takes 88 in memory, and each thread holds its call. */
static void memory_is_limited(void **state)
{
    (void)state;
    struct trace_region *regions = calloc(FORMAT_MAX_ITEMS / 2, sizeof *regions);
    for (size_t i = 0; i < FORMAT_MAX_ITEMS / 2; i++)
        regions[i].extent[1] = regions[i].extent[2] = 1;
    struct trace_writer *writer = writer_open(scratch_path());
    for (uint32_t actor = 1; actor <= 12; actor++)
        writer_add(writer,
                   &(struct trace_record){
                       TRACE_ENQUEUE, actor, "f", .entry_ns = actor, .return_ns = 100,
                       .enqueue = {.regions = regions, .region_count = FORMAT_MAX_ITEMS / 2}});
    writer_close(writer);
    free(regions);
#ifndef __SANITIZE_ADDRESS__
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){640 << 20, RLIM_INFINITY}), 0);
#endif
    assert_damaged("more than 512 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_trace_is_refused_with_the_cause),
        cmocka_unit_test(a_cut_file_gives_the_calls_up_to_some_time_with_no_gap),
        cmocka_unit_test(any_changed_byte_of_format_1_is_survived),
        cmocka_unit_test(format_1_may_have_chunks_that_were_never_begun),
        cmocka_unit_test(impossible_records_end_the_trace),
        cmocka_unit_test(memory_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
