/* A race on a kernel whose name could upset a terminal. Only the stand-in driver accepts it. */
#include "scenario.h"

HAND_OVER(unordered, SET_TO(i), SET_TO(i))

int main(int argc, char **argv)
{
    case_start(argc, argv);
    scenario_name = "odd";
    kernel = case_kernel(case_program("", ""), "\033[2J\n%s\302\233");
    unordered();
    return 0;
}
