/* For a program that is run as NAME racy|fixed SCENARIO. */
#ifndef CLRACE_TESTS_SCENARIOS_H
#define CLRACE_TESTS_SCENARIOS_H

#include "steps.h"

#include <sys/resource.h>

enum { LARGE = 1 << 18, MIDDLE = LARGE / 2 };

static cl_command_queue queue;
static cl_mem buffer; /* of LARGE zeros */

struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define NAMED(function) {#function, function}
/* clang-format on */

/* The list ends with an empty entry. */
static inline int run_scenario(int argc, char **argv, const struct scenario *scenario)
{
    CHECK(argc != 3);
    CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0}));
    case_start(2, argv);
    queue = case_queue(IN_ORDER);
    buffer = case_buffer(LARGE);
    while (scenario->name && strcmp(scenario->name, argv[2]) != 0)
        scenario++;
    if (scenario->name)
        scenario->run();
    return scenario->name ? 0 : 2;
}

#endif
