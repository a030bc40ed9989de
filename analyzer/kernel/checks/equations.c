/* Unknowns with the same or opposite factors become one, so that two work-items at one access turn
 * into their distance. The rest is narrowing each range by the others, and halving the range that
 * matters most. */
#include "kernel/checks/equations.h"

#include "base/invariant.h"

enum { MAX_GUESSES = 512, MAX_ROUNDS = 8 };

struct solver {
    const struct equations *equations;
    unsigned count;
    const wide *factors[MAX_UNKNOWNS]; /* of each merged unknown */
    unsigned merged_into[MAX_UNKNOWNS];
    int signs[MAX_UNKNOWNS];
    int guesses_left;
    int64_t *steps;
};

struct ranges {
    struct bounds of[MAX_UNKNOWNS];
};

static wide absolute(wide number)
{
    return number < 0 ? -number : number;
}

/* `divisor` is positive. */
static wide floor_of(wide number, wide divisor)
{
    return number / divisor - (number % divisor < 0);
}

static wide divisor_of_both(wide a, wide b)
{
    return b ? divisor_of_both(b, a % b) : a;
}

static struct bounds scaled(struct bounds range, wide factor)
{
    return factor < 0 ? (struct bounds){range.high * factor, range.low * factor}
                      : (struct bounds){range.low * factor, range.high * factor};
}

static bool are_multiples(const wide *a, const wide *b, int sign)
{
    for (unsigned row = 0; row < CONDITIONS; row++)
        if (a[row] != sign * b[row])
            return false;
    return true;
}

static void merge_unknowns(struct solver *solver, struct ranges *ranges)
{
    for (unsigned i = 0; i < solver->equations->count; i++) {
        const struct unknown *unknown = &solver->equations->unknowns[i];
        unsigned into = 0;
        while (into < solver->count && !are_multiples(unknown->factors, solver->factors[into], 1) &&
               !are_multiples(unknown->factors, solver->factors[into], -1))
            into++;
        if (into == solver->count) {
            solver->factors[solver->count++] = unknown->factors;
            ranges->of[into] = (struct bounds){0, 0};
        }
        solver->merged_into[i] = into;
        solver->signs[i] = are_multiples(unknown->factors, solver->factors[into], 1) ? 1 : -1;
        *(solver->signs[i] > 0 ? &ranges->of[into].high : &ranges->of[into].low) +=
            solver->signs[i] * (wide)(unknown->count - 1);
    }
}

/* False if the condition cannot hold. */
static bool narrow(const struct solver *solver, unsigned row, struct ranges *ranges,
                   bool *has_changed)
{
    struct bounds wanted = solver->equations->sums[row], all = {0, 0};
    wide divisor = 0;
    for (unsigned i = 0; i < solver->count; i++) {
        struct bounds term = scaled(ranges->of[i], solver->factors[i][row]);
        all = (struct bounds){all.low + term.low, all.high + term.high};
        if (term.low != term.high)
            divisor = divisor_of_both(divisor, absolute(solver->factors[i][row]));
    }
    if (all.high < wanted.low || all.low > wanted.high)
        return false;
    if (!divisor)
        return true;
    /* Every sum is all.low plus a multiple of the divisor. */
    wanted.low = all.low - floor_of(all.low - wanted.low, divisor) * divisor;
    wanted.high = all.low + floor_of(wanted.high - all.low, divisor) * divisor;
    for (unsigned i = 0; i < solver->count && wanted.low <= wanted.high; i++) {
        wide factor = solver->factors[i][row];
        struct bounds *range = &ranges->of[i], term = scaled(*range, factor);
        if (term.low == term.high)
            continue;
        struct bounds room = {wanted.low - (all.high - term.high),
                              wanted.high - (all.low - term.low)};
        room = scaled(room, factor < 0 ? -1 : 1);
        wide low = -floor_of(-room.low, absolute(factor)),
             high = floor_of(room.high, absolute(factor));
        *has_changed |= low > range->low || high < range->high;
        *range = (struct bounds){low > range->low ? low : range->low,
                                 high < range->high ? high : range->high};
        if (range->low > range->high)
            return false;
    }
    return wanted.low <= wanted.high;
}

/* The open unknown with the largest factor in the first condition that has any; `count` if none. */
static unsigned choose_unknown(const struct solver *solver, const struct ranges *ranges)
{
    unsigned chosen = solver->count;
    for (unsigned row = 0; row < CONDITIONS && chosen == solver->count; row++) {
        wide largest = 0;
        for (unsigned i = 0; i < solver->count; i++)
            if (ranges->of[i].low < ranges->of[i].high &&
                absolute(solver->factors[i][row]) > largest) {
                largest = absolute(solver->factors[i][row]);
                chosen = i;
            }
    }
    return chosen;
}

static enum solvability search(struct solver *solver, struct ranges *ranges)
{
    bool has_changed = true;
    for (unsigned round = 0;
         has_changed && (round < MAX_ROUNDS || choose_unknown(solver, ranges) == solver->count);
         round++) {
        has_changed = false;
        *solver->steps -= solver->count + 1;
        for (unsigned row = 0; row < CONDITIONS; row++)
            if (!narrow(solver, row, ranges, &has_changed))
                return UNSOLVABLE;
    }
    unsigned chosen = choose_unknown(solver, ranges);
    if (chosen == solver->count)
        return SOLVABLE;
    if (--solver->guesses_left < 0 || *solver->steps < 0)
        return TOO_HARD;
    struct bounds *range = &ranges->of[chosen];
    struct ranges lower = *ranges;
    lower.of[chosen].high = range->low + (range->high - range->low) / 2;
    range->low = lower.of[chosen].high + 1;
    enum solvability outcome = search(solver, &lower);
    if (outcome == UNSOLVABLE)
        return search(solver, ranges);
    *ranges = lower;
    return outcome;
}

enum solvability equations_solve(const struct equations *equations, uint64_t solution[MAX_UNKNOWNS],
                                 int64_t *steps)
{
    INVARIANT(equations->count <= MAX_UNKNOWNS);
    struct solver solver = {.equations = equations, .guesses_left = MAX_GUESSES, .steps = steps};
    struct ranges ranges;
    merge_unknowns(&solver, &ranges);
    enum solvability outcome = search(&solver, &ranges);
    for (unsigned i = 0; outcome == SOLVABLE && i < equations->count; i++) {
        wide *left = &ranges.of[solver.merged_into[i]].low, share = *left * solver.signs[i];
        wide most = (wide)equations->unknowns[i].count - 1;
        solution[i] = (uint64_t)(share < 0 ? 0 : share > most ? most : share);
        *left -= solver.signs[i] * (wide)solution[i];
    }
    return outcome;
}
