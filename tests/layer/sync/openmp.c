/* OpenMP's constructs, for whichever runtime the compiler uses. */
#include "scenario.h"

/* Declared here because each compiler has an omp.h of its own, and the linter has none. */
typedef struct {
    void *room[2];
} omp_lock_t, omp_nest_lock_t;
int omp_get_thread_num(void), omp_test_lock(omp_lock_t *), omp_test_nest_lock(omp_nest_lock_t *);
void omp_init_lock(omp_lock_t *), omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
void omp_init_nest_lock(omp_nest_lock_t *), omp_set_nest_lock(omp_nest_lock_t *), omp_unset_nest_lock(omp_nest_lock_t *);

#define PRAGMA(text) _Pragma(#text)

/* Thread 0 runs `first`, and later thread 1 runs `second`. */
#define IN_TURN(name, first, second)        \
    static void name(void)                  \
    {                                       \
        SET();                              \
        PRAGMA(omp parallel num_threads(2)) \
        if (omp_get_thread_num() == 0) {    \
            first;                          \
            reach(1);                       \
        } else {                            \
            await(1);                       \
            second;                         \
        }                                   \
        SET();                              \
        expect_if(racy, UNORDERED);         \
    }

static omp_lock_t locks[2];
static omp_nest_lock_t nest_locks[2];

#define CRITICAL(name) PRAGMA(omp critical name) SET()
#define LOCKED(take, i) \
    take(&locks[i]);    \
    SET();              \
    omp_unset_lock(&locks[i])
#define NESTED(take, i)   \
    take(&nest_locks[i]); \
    SET();                \
    omp_unset_nest_lock(&nest_locks[i])

IN_TURN(
    critical, CRITICAL(), if (racy) { CRITICAL((other)); } else { CRITICAL(); })
IN_TURN(
    named, CRITICAL((ours)), if (racy) { CRITICAL((other)); } else { CRITICAL((ours)); })
IN_TURN(lock, LOCKED(omp_set_lock, 0), LOCKED(omp_set_lock, racy))
IN_TURN(test_lock, LOCKED(omp_set_lock, 0), LOCKED(omp_test_lock, racy))
IN_TURN(nest_lock, NESTED(omp_set_nest_lock, 0), NESTED(omp_set_nest_lock, racy))
IN_TURN(test_nest_lock, NESTED(omp_set_nest_lock, 0), NESTED(omp_test_nest_lock, racy))

#define SET_AS(thread, step)                \
    if (omp_get_thread_num() == (thread)) { \
        await((step)-1);                    \
        SET();                              \
        reach(step);                        \
    }

/* `construct` ends with a barrier. */
#define BETWEEN(name, construct)            \
    static void name(void)                  \
    {                                       \
        PRAGMA(omp parallel num_threads(2)) \
        {                                   \
            int shared = 0;                 \
            SET_AS(0, 1)                    \
            if (!racy) {                    \
                construct                   \
            }                               \
            SET_AS(1 + shared, 2)           \
        }                                   \
        expect_if(racy, UNORDERED);         \
    }

BETWEEN(explicit_barrier, PRAGMA(omp barrier))
BETWEEN(loop_end, PRAGMA(omp for schedule(dynamic)) for (int i = 0; i < 4; i++) usleep(1);)
BETWEEN(
    sections_end, PRAGMA(omp sections) {
        PRAGMA(omp section)
        usleep(1);
    })
BETWEEN(copy_private, PRAGMA(omp single copyprivate(shared)) shared = 0;)

static void ordered_loop(void)
{
#pragma omp parallel for ordered schedule(static, 1) num_threads(2)
    for (int i = 0; i < 6; i++) {
#pragma omp ordered
        SET();
    }
}

static void combined_loop(void)
{
    SET();
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 2; i++) {
        if (i == 1)
            SET();
        atomic_fetch_add(&progress, 1);
        await(2);
    }
    SET();
}

/* The creator holds back, so that the other thread runs the task. */
static void task(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        SET();
#pragma omp task
        {
            SET();
            reach(1);
        }
        await(1);
        if (!racy) {
#pragma omp taskwait
        }
        SET();
    }
    expect_if(racy, UNORDERED);
}

static void task_chain(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        for (int i = 1; i <= 50; i++) {
#pragma omp task depend(inout : sum) firstprivate(i) shared(sum)
            {
                SET();
                sum += i;
                usleep(50);
            }
        }
#pragma omp taskwait
#pragma omp taskloop reduction(+ : sum) grainsize(1)
        for (uint64_t i = 0; i < 10; i++) {
            if (i == 9)
                SET();
            sum += (int)i;
        }
        SET();
    }
    CHECK(sum != 1275 + 45);
}

/* Each shared variable is an argument of the region's function in libomp. */
static void many_shared_variables(void)
{
    int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
    sum += a + b + c + d + e + f + g + h + i + j;
    CHECK(sum != 110);
}

/* A region's start and end count as creating and joining, so this is no clobber. */
static void hand_over(void)
{
    SET_TO(1);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        SET_TO(2);
        LAUNCH();
    }
    LAUNCH();
}

static const struct scenario scenarios[] = {
    SCENARIO(critical),
    SCENARIO(named),
    SCENARIO(lock),
    SCENARIO(test_lock),
    SCENARIO(nest_lock),
    SCENARIO(test_nest_lock),
    SCENARIO(explicit_barrier),
    SCENARIO(loop_end),
    SCENARIO(sections_end),
    SCENARIO(copy_private),
    SCENARIO(ordered_loop),
    SCENARIO(combined_loop),
    SCENARIO(task),
    SCENARIO(task_chain),
    SCENARIO(many_shared_variables),
    SCENARIO(hand_over),
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    for (size_t i = 0; i < 2; i++) {
        omp_init_lock(&locks[i]);
        omp_init_nest_lock(&nest_locks[i]);
    }
    return RUN_SCENARIOS(scenarios);
}
