/* A data file gives what was captured, at whatever point its process died, and never other bytes.
 */
#include "reading.h"
#include "sample_data.h"

#include <unistd.h>

enum { IDENTITY = 7 };

static struct capture_file data;

static const struct capture *read_sample(const struct sample_data *sample, size_t size)
{
    scratch_truncate(0);
    scratch_patch(sample, size, 0);
    capture_file_close(&data);
    data = (struct capture_file){.path = alloc_string(scratch_path()), .identity = IDENTITY};
    return capture_file_read(&data, SAMPLE_CAPTURE);
}

static void assert_is_sample(const struct capture *capture)
{
    assert_null(capture->absence);
    assert_int_equal(capture->sub_group_size, 8);
    assert_int_equal(capture->objects.count, SAMPLE_PIECES);
    const struct captured_object *buffer = capture_find(capture, 0x100),
                                 *image = capture_find(capture, 0x200);
    const struct captured_object *sampler = capture_find(capture, 0x300);
    assert_null(capture_find(capture, 0x201));
    assert_int_equal(buffer->size, SAMPLE_CONTENTS_SIZE);
    assert_int_equal(buffer->flags, 4);
    assert_memory_equal(buffer->bytes, SAMPLE_CONTENTS, SAMPLE_CONTENTS_SIZE);
    assert_memory_equal(image->bytes, SAMPLE_CONTENTS, SAMPLE_CONTENTS_SIZE);
    assert_int_equal(image->hash, buffer->hash);
    assert_int_equal(image->channel_order, 0x10b5);
    assert_int_equal(image->channel_type, 0x10da);
    assert_true(sampler->is_normalized && !sampler->bytes);
    assert_int_equal(sampler->addressing_mode, 0x1132);
    assert_int_equal(sampler->filter_mode, 0x1141);
}

static void version_2_is_still_read(void **state)
{
    (void)state;
    struct trace *trace = open_trace(FORMATS_FOLDER "/version-2.clrace");
    assert_is_sample(trace_capture(trace, SAMPLE_CAPTURE));
    assert_false(trace_is_damaged(trace));
    trace_close(trace);
}

static void a_death_between_any_two_steps_is_no_damage(void **state)
{
    (void)state;
    struct sample_data sample;
    sample_data_make(&sample, IDENTITY);
    memcpy(sample.given_back, SAMPLE_CONTENTS, SAMPLE_CONTENTS_SIZE);
    sample.head.settled = sample.contents[2].offset = 0;
    assert_is_sample(read_sample(&sample, sizeof sample));
    sample.head.copied = 0;
    assert_non_null(strstr(read_sample(&sample, sizeof sample)->absence, "had not begun"));
    assert_false(data.is_damaged);
    sample.head.described = sample.pieces[2].handle = 0;
    assert_non_null(strstr(read_sample(&sample, sizeof sample)->absence, "had not begun"));
    assert_false(data.is_damaged);
}

static void assert_damaged(const struct sample_data *sample, size_t size)
{
    const struct capture *capture = read_sample(sample, size);
    assert_true(data.is_damaged);
    assert_non_null(strstr(capture->absence, "damaged"));
    assert_int_equal(capture->objects.count, 0);
}

static void every_flipped_bit_and_every_cut_is_noticed(void **state)
{
    (void)state;
    struct sample_data sample;
    sample_data_make(&sample, IDENTITY);
    uint8_t *bytes = (uint8_t *)&sample;
    for (size_t at = 0; at < offsetof(struct sample_data, given_back); at++) {
        assert_damaged(&sample, at);
        bool is_used = at < offsetof(struct capture_file_header, reader) || at >= SAMPLE_CAPTURE;
        for (unsigned bit = 0; bit < 8 && is_used; bit++) {
            bytes[at] ^= (uint8_t)(1 << bit);
            assert_damaged(&sample, sizeof sample);
            bytes[at] ^= (uint8_t)(1 << bit);
        }
    }
    assert_is_sample(read_sample(&sample, sizeof sample));
    capture_file_close(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_is_still_read),
        cmocka_unit_test(a_death_between_any_two_steps_is_no_damage),
        cmocka_unit_test(every_flipped_bit_and_every_cut_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
