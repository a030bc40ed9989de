/* Another thread comes to a kernel whose owner uses it without a lock. */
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

/* The other thread sets while the owner is inside its last call, or else after its unlock. */
#define WITHIN(name, call)                                              \
    static void *name##_owner(void *unused)                             \
    {                                                                   \
        pthread_mutex_lock(&mutex);                                     \
        for (int turn = 0; turn <= TURNS; turn++) {                     \
            within_next_call = turn == TURNS ? let_the_other_in : NULL; \
            call;                                                       \
        }                                                               \
        pthread_mutex_unlock(&mutex);                                   \
        return unused;                                                  \
    }                                                                   \
    static void *name##_other(void *unused)                             \
    {                                                                   \
        await(1);                                                       \
        CHECK(racy ? 0 : pthread_mutex_lock(&mutex));                   \
        SET();                                                          \
        CHECK(racy ? 0 : pthread_mutex_unlock(&mutex));                 \
        reach(2);                                                       \
        return unused;                                                  \
    }                                                                   \
    static void name(void)                                              \
    {                                                                   \
        run_both(name##_owner, name##_other);                           \
        expect_if(racy, "error kernel-arg-race");                       \
    }

WITHIN(within_a_set, SET_TO(turn))
WITHIN(within_a_launch, LAUNCH())

/* The unlock comes just before the last call, or just after it. */
#define UNLOCK_AROUND_LAST(call)                \
    pthread_mutex_lock(&mutex);                 \
    for (int turn = 0; turn <= TURNS; turn++) { \
        call;                                   \
        if (turn == TURNS - racy)               \
            pthread_mutex_unlock(&mutex);       \
    }

HAND_OVER(after_a_set, (void)i; UNLOCK_AROUND_LAST(SET_TO(turn)), (void)i; LOCKED(LAUNCH()))
HAND_OVER(after_a_launch, (void)i; UNLOCK_AROUND_LAST(LAUNCH()), (void)i; LOCKED(SET()))
HAND_OVER(from_a_second_owner, (void)i; UNLOCK_AROUND_LAST(SET_TO(turn)), (void)i; LOCKED(SET()))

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

static void *launch_value(void *unused)
{
    for (int turn = 0; turn <= TURNS; turn++) {
        LOCKED(SET_TO(turn); if (turn < TURNS || !racy) LAUNCH());
    }
    reach(1);
    await(2);
    LOCKED(LAUNCH());
    return unused;
}

static void *replace_any_value(void *unused)
{
    await(1);
    LOCKED(SET_TO(-1); LAUNCH());
    reach(2);
    return unused;
}

/* A value that its thread has launched with is no longer waiting. */
static void already_launched(void)
{
    run_both(launch_value, replace_any_value);
    expect_if(racy, "error kernel-arg-clobber");
}

static const struct scenario scenarios[] = {SCENARIO(within_a_set),    SCENARIO(within_a_launch),  SCENARIO(after_a_set),
                                            SCENARIO(after_a_launch),  SCENARIO(after_two_owners), SCENARIO(clobbered),
                                            SCENARIO(already_launched)};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    intercept_calls(context);
    return RUN_SCENARIOS(scenarios);
}
