/* Ways for a program to misbehave or end. Each is given a rig, and finishes its queue a number of
 * times that the test knows. */
#ifndef CLRACE_TESTS_LAYER_FAULTS_H
#define CLRACE_TESTS_LAYER_FAULTS_H

#include "rig.h"

enum { CALLS = 5000 };

struct fault {
    const char *name;
    void (*run)(struct rig *rig);
};

/* Each list ends with an empty entry. */
extern const struct fault ending_faults[], hazard_faults[], process_faults[], thread_faults[];

#endif
