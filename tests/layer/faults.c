#include "faults.h"

#include <string.h>

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    static struct rig rig;
    rig = rig_open();
    const struct fault *lists[] = {ending_faults, hazard_faults, process_faults, thread_faults};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        for (const struct fault *fault = lists[i]; fault->name; fault++) {
            if (strcmp(fault->name, arguments[1]) == 0) {
                fault->run(&rig);
                return 0;
            }
        }
    }
    return 2;
}
