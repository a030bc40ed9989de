/* Another thread comes to a kernel whose owner sets it without a lock or a clock. */
#include "scenario.h"

#include "intercept.h"

/* Enough to become the owner, also after another thread's use. */
enum { TURNS = 1200 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define LOCKED(calls)           \
    pthread_mutex_lock(&mutex); \
    calls;                      \
    pthread_mutex_unlock(&mutex)

static cl_int let_the_other_in(void)
{
    reach(1);
    if (racy)
        await(2);
    return CL_SUCCESS;
}

static void *stop_within_set(void *unused)
{
    pthread_mutex_lock(&mutex);
    for (int turn = 0; turn <= TURNS; turn++) {
        within_next_set = turn == TURNS ? let_the_other_in : NULL;
        SET_TO(turn);
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void *come_in(void *unused)
{
    await(1);
    if (!racy)
        pthread_mutex_lock(&mutex);
    SET();
    if (!racy)
        pthread_mutex_unlock(&mutex);
    reach(2);
    return unused;
}

static void within_a_set(void)
{
    run_both(stop_within_set, come_in);
    expect_if(racy, "error kernel-arg-race");
}

/* The unlock comes just before the last set, or just after it. */
#define UNLOCK_AROUND_LAST_SET()                \
    pthread_mutex_lock(&mutex);                 \
    for (int turn = 0; turn <= TURNS; turn++) { \
        SET_TO(turn);                           \
        if (turn == TURNS - racy)               \
            pthread_mutex_unlock(&mutex);       \
    }

HAND_OVER(after_a_set, (void)i; UNLOCK_AROUND_LAST_SET(), (void)i; LOCKED(LAUNCH()))
HAND_OVER(from_a_second_owner, (void)i; UNLOCK_AROUND_LAST_SET(), (void)i; LOCKED(SET()))

static void after_two_owners(void)
{
    for (int turn = 0; turn < TURNS; turn++)
        SET_TO(turn);
    from_a_second_owner();
}

static void *lose_value(void *unused)
{
    for (int turn = 0; turn <= TURNS; turn++) {
        LOCKED(SET_TO(turn));
        if (turn == TURNS) {
            reach(1);
            await(2);
        }
        LOCKED(LAUNCH());
    }
    return unused;
}

static void *replace_value(void *unused)
{
    await(1);
    LOCKED(SET_TO(TURNS - racy); LAUNCH());
    reach(2);
    return unused;
}

static void clobbered(void)
{
    run_both(lose_value, replace_value);
    expect_if(racy, "error kernel-arg-clobber");
}

static const struct scenario scenarios[] = {SCENARIO(within_a_set), SCENARIO(after_a_set), SCENARIO(after_two_owners),
                                            SCENARIO(clobbered)};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    intercept_sets(context);
    return RUN_SCENARIOS(scenarios);
}
