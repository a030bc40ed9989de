/* What is written is what is read, today and from the files of earlier releases. */
#include "format/frame.h"
#include "reading.h"

#include <clrace/checksum.h>

/* Compares every word, so that a field which the format forgets cannot go unnoticed. Words may
 * differ only as pointers, each of which is followed by its count. */
static void assert_same_record(const struct trace_record *read, const struct trace_record *written)
{
    enum { WORDS = sizeof *read / sizeof(uint64_t) };
    uint64_t got[WORDS + 1] = {0}, wanted[WORDS + 1] = {0};
    /* The reader leaves the rest of a set's payload as it was. */
    size_t size_of_set = offsetof(struct trace_record, set_arg) + sizeof read->set_arg;
    memcpy(got, read, read->kind == TRACE_SET_ARG ? size_of_set : sizeof *read);
    memcpy(wanted, written, sizeof *written);
    assert_string_equal(read->function, written->function);
    for (size_t i = 0; i < WORDS; i++) {
        if (got[i] == wanted[i] || i * sizeof *got == offsetof(struct trace_record, function))
            continue;
        const void *items = (const void *)wanted[i];
        if (items)
            assert_memory_equal((const void *)got[i], items,
                                wanted[i + 1] * samples_item_size(items));
        else
            assert_string_equal((const char *)got[i], "");
    }
}

static void assert_sample_catalogue(struct trace *trace)
{
    const struct trace_stack *stack = trace_stack(trace, SAMPLE_STACK);
    assert_int_equal(stack->count, 2);
    assert_true(stack->caller_only);
    assert_string_equal(stack->frames[0].module->path, "app");
    assert_memory_equal(stack->frames[0].module->build_id.data, "\1\2\3", 3);
    assert_int_equal(stack->frames[0].offset, 0x2234);
    assert_null(stack->frames[1].module);
    assert_int_equal(stack->script_count, 1);
    assert_string_equal(stack->script_frames->function, "main");
    assert_string_equal(stack->script_frames->file, "app.py");
    assert_int_equal(stack->script_frames->line, 12);
    assert_int_equal(trace_stack(trace, SAMPLE_STACK + 1)->count, 0);
    assert_true(trace_is_static(trace, SAMPLE_MODULE_START, 1, 1));
    assert_false(trace_is_static(trace, SAMPLE_MODULE_END, 1, 1));
}

static void assert_holds_samples(const char *path, size_t count)
{
    struct trace *trace = open_trace(path);
    assert_sample_catalogue(trace);
    struct trace_step step;
    for (size_t i = 0; i < count; i++) {
        struct trace_record written;
        samples_get(i, &written);
        for (int returns = 0; returns <= !trace_is_instant(&written); returns++) {
            assert_true(trace_next(trace, &step));
            assert_int_equal(step.returns, returns);
            assert_same_record(step.record, &written);
        }
    }
    assert_false(trace_next(trace, &step));
    const struct trace_info *info = trace_info(trace);
    assert_int_equal(info->ending, TRACE_EXITED);
    assert_int_equal(info->run_id, 0xfeed);
    assert_int_equal(info->rank, 3);
    assert_string_equal(info->program, "program");
    trace_close(trace);
}

static void every_field_of_every_kind_survives(void **state)
{
    (void)state;
    samples_write(scratch_path());
    assert_holds_samples(scratch_path(), samples_count());
    bool has_kind[TRACE_KIND_COUNT] = {0};
    for (size_t i = 0; i < samples_count(); i++) {
        struct trace_record record;
        samples_get(i, &record);
        has_kind[record.kind] = true;
    }
    assert_null(memchr(has_kind, false, sizeof has_kind));
}

static void version_1_is_still_read(void **state)
{
    (void)state;
    assert_holds_samples(FORMATS_FOLDER "/version-1.clrace", samples_count_of_format_1());
}

static void version_2_is_still_read(void **state)
{
    (void)state;
    assert_holds_samples(FORMATS_FOLDER "/version-2.clrace", samples_count());
}

static void strings_of_any_size_survive(void **state)
{
    (void)state;
    static const size_t sizes[] = {100, 120, 127, 128, 3700, 4096, 16384, 40000, 5 << 20};
    enum { COUNT = sizeof sizes / sizeof *sizes };
    char *text = malloc(sizes[COUNT - 1]);
    for (size_t i = 0; i < sizes[COUNT - 1]; i++)
        text[i] = (char)(i % 251);
    struct trace_writer *writer = writer_open(scratch_path());
    for (size_t i = 0; i < COUNT; i++)
        writer_add(writer, &(struct trace_record){TRACE_SPECIALIZE, 1, "f", .entry_ns = i + 1,
                                                  .specialize.value = {text, sizes[i]}});
    writer_close(writer);
    struct trace *trace = open_trace(scratch_path());
    struct trace_step step;
    for (size_t i = 0; i < 2 * (size_t)COUNT; i++) {
        assert_true(trace_next(trace, &step));
        assert_int_equal(step.record->specialize.value.size, sizes[i / 2]);
        assert_memory_equal(step.record->specialize.value.data, text, sizes[i / 2]);
    }
    trace_close(trace);
    free(text);
}

static void add_module(struct trace_writer *writer, const char *path, uint32_t stack)
{
    static const uint64_t address = 0x1800;
    writer_add_module(writer, &(struct catalogue_module){.path = writer_text(path),
                                                         .start = 0x1000 + stack,
                                                         .end = 0x2000});
    writer_add_stack(writer, &(struct catalogue_stack){.id = stack, .addresses = {&address, 1}});
}

static void a_stack_keeps_the_module_of_its_time(void **state)
{
    (void)state;
    struct trace_writer *writer = writer_open(scratch_path());
    add_module(writer, "first.so", 1);
    add_module(writer, "second.so", 2);
    add_module(writer, "", 3);
    writer_close(writer);
    struct trace *trace = open_trace(scratch_path());
    assert_string_equal(trace_stack(trace, 1)->frames->module->path, "first.so");
    assert_string_equal(trace_stack(trace, 2)->frames->module->path, "second.so");
    assert_null(trace_stack(trace, 3)->frames->module);
    for (uint32_t since = 1; since <= 3; since++)
        for (uint32_t until = since; until <= 3; until++)
            assert_int_equal(trace_is_static(trace, 0x1800, since, until),
                             since == until && until < 3);
    trace_close(trace);
}

static void replace_records(uint64_t offset, const uint8_t *records, size_t size)
{
    struct format_chunk chunk;
    scratch_read(&chunk, sizeof chunk, offset);
    uint64_t sum = chunk.check;
    for (const uint8_t *record = records; record < records + size; record += 2 + record[1])
        sum = checksum_add_record(sum, record, 2U + record[1]);
    chunk.seal = checksum_seal(sum, sizeof chunk + size);
    scratch_patch(&chunk, sizeof chunk, offset);
    scratch_patch(records, size, offset + sizeof chunk);
}

static void records_and_fields_of_later_releases_are_skipped(void **state)
{
    (void)state;
    enum { FINISH = FORMAT_ENTRY + TRACE_FINISH, NEW_KIND = 120, NEW_FIELD = 99 };
    /* Each line is a record: tag, size, time, fields. */
    static const uint8_t records[] = {FORMAT_ACTOR,  2, 0, 1,                               //
                                      NEW_KIND,      3, 5, 1, 2,                            //
                                      FORMAT_RETURN, 2, 5, 0,                               //
                                      FINISH,        7, 5, 1, 0,        0, 0, 9, NEW_FIELD, //
                                      NEW_KIND,      1, 5,                                  //
                                      FORMAT_RETURN, 3, 5, 1, NEW_FIELD};
    struct trace_writer *writer = writer_open(scratch_path());
    add_finish(writer, 1, 1000, 1001);
    writer_close(writer);
    replace_records(2 * FORMAT_ALIGNMENT, records, sizeof records);
    struct trace *trace = open_trace(scratch_path());
    struct trace_step step;
    assert_true(trace_next(trace, &step));
    assert_string_equal(step.record->function, "clFinish");
    assert_int_equal(step.record->queue, 9);
    assert_int_equal(step.record->entry_ns, 1015);
    assert_int_equal(step.record->return_ns, 1025);
    assert_int_equal(step.record->status, -1);
    trace_close(trace);
    assert_int_equal(read_scratch().ending, TRACE_EXITED);
}

static void the_encoder_stays_inside_its_chunk(void **state)
{
    (void)state;
    struct format_header header = {0};
    for (size_t i = 0; i < samples_count(); i++) {
        struct trace_record record;
        samples_get(i, &record);
        for (size_t size = sizeof(struct format_chunk) + 8; size < 1000; size += 8) {
            uint8_t *chunk = calloc(size + 1, 1);
            struct encoder encoder = {0};
            frame_add_chunk(&header, &encoder, chunk, size, 0);
            size_t wanted = encode_entry(&encoder, &record, 1);
            assert_true(wanted ? wanted > size : encoder.cursor < chunk + size);
            assert_int_equal(chunk[size], 0);
            free(chunk);
        }
    }
}

static void the_encoder_refuses_what_the_reader_would(void **state)
{
    (void)state;
    static uint64_t chunk[FORMAT_ALIGNMENT / sizeof(uint64_t)];
    struct encoder encoder = {0};
    frame_add_chunk(&(struct format_header){0}, &encoder, chunk, sizeof chunk, 0);
    struct trace_record wait = {TRACE_WAIT, .actor = 1, .events = {chunk, FORMAT_MAX_ITEMS + 1}};
    assert_int_equal(encode_entry(&encoder, &wait, 1), ENCODE_TOO_LARGE);
    struct trace_record name = {TRACE_NAME, .actor = 1, .name.name = {chunk, SIZE_MAX}};
    assert_int_equal(encode_entry(&encoder, &name, 0), ENCODE_TOO_LARGE);
    struct trace_record end = {TRACE_THREAD_END, .actor = FORMAT_MAX_ACTOR + 1};
    assert_int_equal(encode_entry(&encoder, &end, 0), ENCODE_TOO_LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_every_kind_survives),
        cmocka_unit_test(version_1_is_still_read),
        cmocka_unit_test(version_2_is_still_read),
        cmocka_unit_test(strings_of_any_size_survive),
        cmocka_unit_test(a_stack_keeps_the_module_of_its_time),
        cmocka_unit_test(records_and_fields_of_later_releases_are_skipped),
        cmocka_unit_test(the_encoder_stays_inside_its_chunk),
        cmocka_unit_test(the_encoder_refuses_what_the_reader_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
