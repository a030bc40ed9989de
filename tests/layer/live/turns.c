/* Two threads take turns: each launches with the value that the other has set. When racy, the second
 * had a value of its own in mind. */
#include "scenario.h"

static pthread_barrier_t turn;

static void pass(void)
{
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
}

static void *first(void *unused)
{
    for (int round = 0; round < 3; round++) {
        pthread_barrier_wait(&turn);
        SET_TO(1);
        pass();
        LAUNCH();
        pthread_barrier_wait(&turn);
    }
    return unused;
}

static void *second(void *unused)
{
    for (int round = 0; round < 3; round++) {
        if (racy)
            SET_TO(1);
        pass();
        LAUNCH();
        SET_TO(2);
        pass();
    }
    return unused;
}

static void turns(void)
{
    CHECK(pthread_barrier_init(&turn, NULL, 2));
    run_both(first, second);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(turns)};
    case_start(argc, argv);
    return RUN_SCENARIOS(scenarios);
}
