/* No change to what a trace holds goes unnoticed, and none lets a changed record through. */
#include "reading.h"
#include "trace/attachment.h"

#include <clrace/checksum.h>

enum { SECTOR = 512, CALLS = 1200 };

struct image {
    uint8_t *bytes;
    size_t size;
};

static struct image take_image(void)
{
    struct image image = {malloc(scratch_size()), scratch_size()};
    scratch_read(image.bytes, image.size, 0);
    return image;
}

static const struct format_chunk *chunk_at(struct image image, size_t offset)
{
    return (const struct format_chunk *)(image.bytes + offset);
}

static bool is_noticed(void)
{
    char *error = NULL;
    struct trace *trace = trace_open(scratch_path(), &error);
    bool is_damaged = !trace || trace_info(trace)->ending == TRACE_DAMAGED;
    trace_close(trace);
    free(error);
    return is_damaged;
}

static void flip_each_bit(struct image image, size_t first, size_t end)
{
    for (size_t at = first; at < end; at++) {
        for (unsigned bit = 0; bit < 8; bit++) {
            scratch_patch(&(uint8_t){image.bytes[at] ^ (uint8_t)(1 << bit)}, 1, at);
            if (!is_noticed())
                fail_msg("bit %u of byte %zu can change unnoticed", bit, at);
        }
        scratch_patch(&image.bytes[at], 1, at);
    }
}

static void every_flipped_bit_is_noticed(void **state)
{
    (void)state;
    samples_write(scratch_path());
    assert_null(attachment_add(scratch_path(), writer_text("attached")));
    struct image image = take_image();
    flip_each_bit(image, 0, sizeof(struct format_header));
    for (size_t at = FORMAT_ALIGNMENT; at < image.size; at += chunk_at(image, at)->size)
        flip_each_bit(image, at, at + checksum_sealed_length(chunk_at(image, at)->seal));
    assert_false(is_noticed());
    free(image.bytes);
}

/* Makes the scratch file `image` with `size` bytes at `offset` replaced by `other`. */
static void splice_in(struct image image, size_t offset, size_t size, struct image other)
{
    scratch_truncate(0);
    scratch_patch(image.bytes, offset, 0);
    scratch_patch(other.bytes, other.size, offset);
    scratch_patch(image.bytes + offset + size, image.size - offset - size, offset + other.size);
}

static bool is_in_use(struct image image, size_t offset)
{
    size_t at = FORMAT_ALIGNMENT;
    while (at + chunk_at(image, at)->size <= offset)
        at += chunk_at(image, at)->size;
    return offset < at + checksum_sealed_length(chunk_at(image, at)->seal);
}

static void assert_sound_beginning(bool is_damaged)
{
    struct reading reading = read_scratch();
    assert_int_equal(reading.ending, is_damaged ? TRACE_DAMAGED : TRACE_EXITED);
    assert_int_equal(reading.entries, is_damaged ? reading.last_ns / 10 : CALLS);
}

static void change_piece(struct image image, size_t offset, size_t size, size_t next_size)
{
    struct image piece = {image.bytes + offset, size}, zeros = {calloc(size, 1), size};
    splice_in(image, offset, size, zeros);
    assert_sound_beginning(is_in_use(image, offset));
    splice_in(image, offset, size, (struct image){image.bytes, 0});
    assert_sound_beginning(true);
    splice_in(image, offset + size, 0, piece);
    assert_sound_beginning(true);
    if (next_size) {
        splice_in(image, offset, size, (struct image){piece.bytes + size, next_size});
        scratch_patch(piece.bytes, size, offset + next_size);
        scratch_truncate(offset + size + next_size);
        size_t rest = offset + size + next_size;
        scratch_patch(image.bytes + rest, image.size - rest, rest);
        assert_sound_beginning(is_in_use(image, offset) || is_in_use(image, offset + size));
    }
    free(zeros.bytes);
}

static void a_zeroed_dropped_repeated_or_swapped_sector_is_noticed(void **state)
{
    (void)state;
    write_turns(CALLS);
    struct image image = take_image();
    for (size_t at = FORMAT_ALIGNMENT; at < image.size; at += SECTOR)
        change_piece(image, at, SECTOR, at + SECTOR < image.size ? SECTOR : 0);
    free(image.bytes);
}

static void so_is_such_a_chunk(void **state)
{
    (void)state;
    write_turns(CALLS);
    struct image image = take_image();
    for (size_t at = FORMAT_ALIGNMENT, next; at < image.size; at = next) {
        next = at + chunk_at(image, at)->size;
        change_piece(image, at, next - at, next < image.size ? chunk_at(image, next)->size : 0);
    }
    free(image.bytes);
}

static void a_trace_cannot_pass_for_format_1(void **state)
{
    (void)state;
    write_turns(10);
    scratch_patch("\1", 1, offsetof(struct format_header, version));
    assert_true(is_noticed());
}

static void assert_attached(const char *text)
{
    struct trace *trace = open_trace(scratch_path());
    assert_int_equal(trace_attachment(trace).size, strlen(text));
    assert_string_equal(trace_attachment(trace).data, text);
    trace_close(trace);
    assert_sound_beginning(false);
}

static void the_last_attachment_is_read(void **state)
{
    (void)state;
    static char long_text[100000];
    memset(long_text, 'x', sizeof long_text - 1);
    write_turns(CALLS);
    assert_attached("");
    assert_null(attachment_add(scratch_path(), writer_text(long_text)));
    assert_attached(long_text);
    assert_null(attachment_add(scratch_path(), writer_text("second")));
    assert_attached("second");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flipped_bit_is_noticed),
        cmocka_unit_test(a_zeroed_dropped_repeated_or_swapped_sector_is_noticed),
        cmocka_unit_test(so_is_such_a_chunk),
        cmocka_unit_test(a_trace_cannot_pass_for_format_1),
        cmocka_unit_test(the_last_attachment_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
