/* Launching with another thread's argument, and the hand-overs that only look like it. Every call is
 * locked. */
#include "scenario.h"

#define CLOBBER "error kernel-arg-clobber"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define STEP(number, calls)       \
    await((number)-1);            \
    pthread_mutex_lock(&mutex);   \
    calls;                        \
    pthread_mutex_unlock(&mutex); \
    reach(number)

/* Four steps, of which the victim takes the first and the third. */
#define INTERLEAVED(name, second, third, fourth) \
    static void *name##_victim(void *unused)     \
    {                                            \
        STEP(2, SET_TO(1));                      \
        STEP(4, third; LAUNCH());                \
        return unused;                           \
    }                                            \
    static void *name##_other(void *unused)      \
    {                                            \
        STEP(1, CHECK(clFlush(queue)));          \
        STEP(3, second);                         \
        STEP(5, fourth);                         \
        return unused;                           \
    }                                            \
    static void name(void)                       \
    {                                            \
        run_both(name##_victim, name##_other);   \
        expect_if(racy, CLOBBER);                \
    }

INTERLEAVED(equal_value, SET_TO(racy ? 2 : 1); LAUNCH(), , )
INTERLEAVED(later_launch, SET_TO(2), , if (racy) LAUNCH())
INTERLEAVED(set_again, SET_TO(2); LAUNCH(), if (!racy) SET_TO(1), )
INTERLEAVED(put_back, SET_TO(2); LAUNCH(); SET_TO(racy ? 3 : 1), , LAUNCH())
INTERLEAVED(other_argument, CHECK(clSetKernelArg(kernel, !racy, sizeof(cl_int), &(cl_int){2})); LAUNCH(), , )

static void *helper(void *unused)
{
    STEP(2, SET_TO(2); LAUNCH());
    return unused;
}

static void *start_helper(void *unused)
{
    CHECK(pthread_join(start_thread(helper, NULL), NULL));
    return unused;
}

/* It is a hand-over only if creating and joining order both steps. */
static void created_and_joined(void)
{
    pthread_t early = racy ? start_thread(start_helper, NULL) : 0;
    STEP(1, SET_TO(1));
    CHECK(pthread_join(racy ? early : start_thread(start_helper, NULL), NULL));
    LAUNCH();
    expect_if(racy, CLOBBER);
}

static const struct scenario scenarios[] = {
    SCENARIO(equal_value), SCENARIO(later_launch),   SCENARIO(set_again),
    SCENARIO(put_back),    SCENARIO(other_argument), SCENARIO(created_and_joined),
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    return RUN_SCENARIOS(scenarios);
}
