/* The solver must agree with trying every value. */
#include "kernel/checks/equations.h"

#include "unit.h"

static bool holds(const struct equations *equations, const uint64_t *values)
{
    for (unsigned row = 0; row < CONDITIONS; row++) {
        wide sum = 0;
        for (unsigned i = 0; i < equations->count; i++)
            sum += equations->unknowns[i].factors[row] * values[i];
        if (sum < equations->sums[row].low || sum > equations->sums[row].high)
            return false;
    }
    return true;
}

static bool can_hold(const struct equations *equations, uint64_t *values, unsigned fixed)
{
    if (fixed == equations->count)
        return holds(equations, values);
    for (values[fixed] = 0; values[fixed] < equations->unknowns[fixed].count; values[fixed]++)
        if (can_hold(equations, values, fixed + 1))
            return true;
    return false;
}

static struct equations make_equations(struct random *random)
{
    static const int factors[] = {0, 0, 1, -1, 2, -2, 3, 4, -4, 7, -12, 16, -16};
    struct equations equations = {.count = random_below(random, 6)};
    unsigned rows = 1 + random_below(random, CONDITIONS);
    for (unsigned i = 0; i < equations.count; i++) {
        equations.unknowns[i].count = 1 + random_below(random, 6);
        for (unsigned row = 0; row < rows; row++)
            equations.unknowns[i].factors[row] = factors[random_below(random, COUNT_OF(factors))];
    }
    for (unsigned row = 0; row < rows; row++) {
        wide low = (wide)random_below(random, 30) - 15;
        equations.sums[row] = (struct bounds){low, low + random_below(random, 1 + 8 * row)};
    }
    return equations;
}

static void agrees_with_trying_all(void **state)
{
    (void)state;
    struct random random = random_seeded(1);
    unsigned solvable = 0;
    for (unsigned round = 0; round < 20000; round++) {
        struct equations equations = make_equations(&random);
        uint64_t values[MAX_UNKNOWNS] = {0};
        bool is_solvable = can_hold(&equations, values, 0);
        assert_int_equal(equations_solve(&equations, values, &(int64_t){INT32_MAX}),
                         is_solvable ? SOLVABLE : UNSOLVABLE);
        assert_true(!is_solvable || holds(&equations, values));
        for (unsigned i = 0; is_solvable && i < equations.count; i++)
            assert_true(values[i] < equations.unknowns[i].count);
        solvable += is_solvable;
    }
    assert_in_range(solvable, 1000, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_trying_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
