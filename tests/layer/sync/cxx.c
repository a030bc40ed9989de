/* The C++ library's synchronisation; cxx_steps.cpp has the C++ side. */
#include "cxx_steps.h"
#include "scenario.h"

#define SETTER(name)       \
    static void name(void) \
    {                      \
        SET();             \
    }
SETTER(set_static)
SETTER(set_and_throw)
SETTER(set_for_future)

static void *fulfil(void *unused)
{
    await(1);
    cxx_fulfil(set_for_future);
    return unused;
}

HAND_OVER(local_static, if (racy) set_static(); else cxx_use_static(set_static);
          (void)i, cxx_use_static(i ? cxx_nothing : set_static); SET())
HAND_OVER(throwing_once, cxx_throw_in_once(i, set_and_throw), cxx_throw_in_once(i, cxx_nothing); SET())
HAND_OVER(annotated, SET(); cxx_publish(i), cxx_observe(i); SET())

static void announce(void)
{
    reach(1);
}

static void future(void)
{
    pthread_t thread = start_thread(fulfil, NULL);
    cxx_await_future(announce);
    SET();
    CHECK(pthread_join(thread, NULL));
}

static const struct scenario scenarios[] = {SCENARIO(local_static), SCENARIO(throwing_once), SCENARIO(annotated),
                                            SCENARIO(future)};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    /* The unwinder sets itself up under pthread_once, which would order the first two throws. */
    cxx_throw_in_once(0, cxx_nothing);
    return RUN_SCENARIOS(scenarios);
}
