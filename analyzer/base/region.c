#include "base/region.h"

#include <stddef.h>

enum { SEARCH_BUDGET = 1 << 18 };

__extension__ typedef __int128 wide;

static wide wide_min(wide a, wide b)
{
    return a < b ? a : b;
}

static wide wide_max(wide a, wide b)
{
    return a > b ? a : b;
}

static void sort_strides(struct region *region)
{
    for (uint32_t i = 1; i < region->stride_count; i++) {
        struct region_stride moved = region->strides[i];
        uint32_t at = i;
        for (; at > 0 && region->strides[at - 1].stride > moved.stride; at--)
            region->strides[at] = region->strides[at - 1];
        region->strides[at] = moved;
    }
}

static bool is_valid(const struct region *region)
{
    if (!region->size || region->stride_count > REGION_MAX_STRIDES)
        return false;
    uint64_t end, span;
    if (__builtin_add_overflow(region->start, region->size, &end))
        return false;
    for (uint32_t k = 0; k < region->stride_count; k++) {
        struct region_stride step = region->strides[k];
        if (!step.count || __builtin_mul_overflow(step.stride, step.count - 1, &span) ||
            __builtin_add_overflow(end, span, &end))
            return false;
    }
    return end <= UINT64_C(1) << 63;
}

/* Folds a step into a smaller one whose multiples it continues without a gap. */
static bool absorb(struct region_stride *smaller, struct region_stride step)
{
    uint64_t ratio = step.stride / smaller->stride;
    if (step.stride % smaller->stride || ratio > smaller->count)
        return false;
    smaller->count += ratio * (step.count - 1);
    return true;
}

bool region_normalize(struct region *region)
{
    if (!is_valid(region))
        return false;
    sort_strides(region);
    uint32_t kept = 0;
    for (uint32_t k = 0; k < region->stride_count; k++) {
        struct region_stride step = region->strides[k];
        if (step.count == 1 || step.stride <= region->size) {
            region->size += step.stride * (step.count - 1);
            continue;
        }
        uint32_t into = 0;
        while (into < kept && !absorb(&region->strides[into], step))
            into++;
        if (into == kept)
            region->strides[kept++] = step;
    }
    region->stride_count = kept;
    return true;
}

uint64_t region_end(const struct region *region)
{
    uint64_t end = region->start + region->size;
    for (uint32_t k = 0; k < region->stride_count; k++)
        end += region->strides[k].stride * (region->strides[k].count - 1);
    return end;
}

struct region region_row_from(const struct region *region, uint64_t index)
{
    if (!region->size)
        return (struct region){0};
    struct region row = {.start = region->start + index % region->size,
                         .size = region->size - index % region->size};
    index /= region->size;
    for (uint32_t k = 0; k < region->stride_count; k++) {
        row.start += index % region->strides[k].count * region->strides[k].stride;
        index /= region->strides[k].count;
    }
    return index ? (struct region){0} : row;
}

/* Two sets meet if the distance between a run of one and a run of the other falls in a window.
 * Counting the second set's runs backwards makes that distance a sum of non-negative multiples of
 * strides, in which equal strides are one term. */
struct search {
    struct term {
        uint64_t stride, steps[2];
        uint64_t divisor; /* of this stride and all smaller ones */
        wide reach;       /* the largest sum of this term and all smaller ones */
        uint64_t chosen;
    } terms[2 * REGION_MAX_STRIDES];
    size_t count;
    long budget;
};

static void add_terms(struct search *search, const struct region *region, int side)
{
    for (uint32_t k = 0; k < region->stride_count; k++) {
        struct region_stride step = region->strides[k];
        if (!step.stride)
            continue;
        size_t at = 0;
        while (at < search->count && search->terms[at].stride < step.stride)
            at++;
        if (at == search->count || search->terms[at].stride != step.stride) {
            for (size_t i = search->count++; i > at; i--)
                search->terms[i] = search->terms[i - 1];
            search->terms[at] = (struct term){.stride = step.stride};
        }
        search->terms[at].steps[side] += step.count - 1;
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Multiples of a term can be traded for those of a smaller one until that one runs out, so the
 * search may stop at the count beyond which such a trade is always possible. */
static wide last_worth_trying(const struct term *terms, const struct term *term, wide high)
{
    wide last = wide_min(high / term->stride, (wide)term->steps[0] + term->steps[1]);
    for (const struct term *other = terms; other < term; other++) {
        uint64_t divisor = common_divisor(term->stride, other->stride);
        wide exhausted = (wide)other->steps[0] + other->steps[1] + 1 - term->stride / divisor;
        wide bound = (high - wide_max(exhausted, 0) * other->stride) / term->stride;
        last = wide_min(last, wide_max(bound, other->stride / divisor - 1));
    }
    return last;
}

/* Chooses multiples of the first `count` terms that sum to a value in [low, high]. */
static bool choose(struct search *search, size_t count, wide low, wide high)
{
    low = wide_max(low, 0);
    if (!count)
        return low == 0 && high >= 0;
    struct term *term = &search->terms[count - 1];
    high = wide_min(high, term->reach);
    if (high < low || high - high % term->divisor < low)
        return false;
    wide needed = wide_max(low - (count > 1 ? term[-1].reach : 0), 0);
    wide last = last_worth_trying(search->terms, term, high);
    for (wide n = (needed + term->stride - 1) / term->stride; n <= last; n++) {
        if (--search->budget < 0)
            return false;
        term->chosen = (uint64_t)n;
        if (choose(search, count - 1, low - n * term->stride, high - n * term->stride))
            return true;
    }
    return false;
}

enum region_meeting region_meet(const struct region *a, const struct region *b, uint64_t *first,
                                uint64_t *end)
{
    uint64_t b_end = region_end(b);
    if (region_end(a) <= b->start || b_end <= a->start)
        return REGION_APART;
    uint64_t a_run = a->start, b_run = b->start;
    if (a->stride_count || b->stride_count) {
        struct search search = {.budget = SEARCH_BUDGET};
        add_terms(&search, a, 0);
        add_terms(&search, b, 1);
        for (struct term *term = search.terms; term < search.terms + search.count; term++) {
            bool is_first = term == search.terms;
            term->divisor = common_divisor(term->stride, is_first ? 0 : term[-1].divisor);
            term->reach = (wide)term->stride * ((wide)term->steps[0] + term->steps[1]) +
                          (is_first ? 0 : term[-1].reach);
        }
        wide gap = (wide)(b_end - b->size) - a->start;
        if (!choose(&search, search.count, gap - a->size + 1, gap + b->size - 1))
            return search.budget < 0 ? REGION_UNDECIDED : REGION_APART;
        for (struct term *term = search.terms; term < search.terms + search.count; term++) {
            uint64_t backwards = (uint64_t)wide_min(term->chosen, term->steps[1]);
            a_run += (term->chosen - backwards) * term->stride;
            b_run += (term->steps[1] - backwards) * term->stride;
        }
    }
    *first = (uint64_t)wide_max(a_run, b_run);
    *end = (uint64_t)wide_min(a_run + a->size, b_run + b->size);
    return REGION_MEET;
}
