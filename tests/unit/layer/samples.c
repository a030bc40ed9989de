#include "unit.h"

#include "loan/guard/sample.h"

#include <errno.h>
#include <sys/mman.h>

enum { SIZE = 1 << 20, WHOLE = SAMPLE_SPANS * SPAN_BYTES };

static char memory[SIZE];
static struct sample_room room;

static struct area plain(const void *start, uint64_t size)
{
    struct area area;
    assert_true(area_make(&area, (uintptr_t)start, &(struct trace_region){.extent = {size, 1, 1}}));
    return area;
}

static bool notices(const struct area *area, size_t offset, struct trace_loan *note)
{
    struct sample sample;
    assert_true(sample_take(&sample, area, &room));
    memory[offset]++;
    if (!sample_differs(&sample, area, &room, note))
        return false;
    assert_int_equal(note->fate, TRACE_LOAN_CHANGED);
    assert_in_range((uintptr_t)&memory[offset], note->address, note->address + note->size - 1);
    return true;
}

static void small_ranges_are_whole_and_the_answer_is_narrow(void **state)
{
    (void)state;
    struct random random = random_seeded(1);
    for (size_t round = 0; round < 3000; round++) {
        uint32_t size = round == 0 ? WHOLE : 1 + random_below(&random, round % 2 ? 40 : WHOLE);
        struct area area = plain(memory + 1, size);
        struct trace_loan note;
        assert_true(notices(&area, 1 + random_below(&random, size), &note));
        assert_in_range(note.size, 1, size / SAMPLE_SPANS + 1);
        assert_false(notices(&area, round % 4 < 2 ? 0 : 1 + size, &note));
    }
}

static void large_ranges_are_sampled_from_end_to_end(void **state)
{
    (void)state;
    struct area area = plain(memory, SIZE);
    struct trace_loan note;
    assert_true(notices(&area, 0, &note));
    assert_true(notices(&area, SIZE - 1, &note));
    assert_false(notices(&area, SPAN_BYTES, &note));
}

static void rectangles_leave_their_gaps_out(void **state)
{
    (void)state;
    struct random random = random_seeded(2);
    for (size_t round = 0; round < 3000; round++) {
        struct trace_region region = {0};
        uint64_t limits[3], at[3];
        bool is_inside = true;
        for (size_t i = 0; i < 3; i++) {
            region.origin[i] = random_below(&random, 2);
            region.extent[i] = 1 + random_below(&random, i ? 12 : 80);
            limits[i] = region.origin[i] + region.extent[i] + random_below(&random, 2);
            at[i] = random_below(&random, (uint32_t)limits[i]);
            is_inside &= at[i] - region.origin[i] < region.extent[i];
        }
        region.row_pitch = limits[0];
        region.slice_pitch = limits[0] * limits[1];
        struct area area;
        struct trace_loan note;
        assert_true(area_make(&area, (uintptr_t)memory, &region));
        size_t offset = at[0] + at[1] * region.row_pitch + at[2] * region.slice_pitch;
        assert_int_equal(notices(&area, offset, &note), is_inside);
    }
}

static void memory_that_is_gone_does_not_fault(void **state)
{
    (void)state;
    char *pages = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct area area = plain(pages, SIZE);
    struct sample sample;
    struct trace_loan note;
    assert_true(sample_take(&sample, &area, &room));
    assert_int_equal(mprotect(pages + SIZE / 2, SIZE / 2, PROT_NONE), 0);
    assert_true(sample_differs(&sample, &area, &room, &note));
    assert_int_equal(note.fate, TRACE_LOAN_GONE);
    assert_true(note.address >= (uintptr_t)pages + SIZE / 2);
    munmap(pages, SIZE);
    errno = EDOM;
    assert_false(sample_take(&sample, &area, &room));
    assert_int_equal(errno, EDOM);
}

static void impossible_shapes_are_refused(void **state)
{
    (void)state;
    struct area area;
    assert_false(area_make(&area, 8, &(struct trace_region){.extent = {0, 1, 1}}));
    assert_false(area_make(&area, 8, &(struct trace_region){.extent = {UINT64_MAX, 1, 1}}));
    assert_false(area_make(
        &area, 8, &(struct trace_region){.extent = {1, 3, 1}, .row_pitch = UINT64_MAX / 2}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_ranges_are_whole_and_the_answer_is_narrow),
        cmocka_unit_test(large_ranges_are_sampled_from_end_to_end),
        cmocka_unit_test(rectangles_leave_their_gaps_out),
        cmocka_unit_test(memory_that_is_gone_does_not_fault),
        cmocka_unit_test(impossible_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
