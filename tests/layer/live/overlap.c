/* Two threads use a kernel as fast as they can. Launches only read it, and may overlap. */
#include "scenario.h"

enum { ROUNDS = 20000 };

static void *set_often(void *unused)
{
    /* Until a call has been preempted, if there is but one core. */
    for (time_t end = time(NULL) + 2; time(NULL) < end;)
        SET();
    return unused;
}

static void *launch_often(void *unused)
{
    for (size_t i = 0; i < ROUNDS; i++)
        LAUNCH();
    return unused;
}

static void at_the_same_time(void)
{
    SET();
    run_both(racy ? set_often : launch_often, racy ? set_often : launch_often);
}

static const struct scenario scenarios[] = {SCENARIO(at_the_same_time)};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    return RUN_SCENARIOS(scenarios);
}
