/* Starting the layer, at load time and at the first OpenCL call, and again after a fork. */
#ifndef CLRACE_ENTRY_START_H
#define CLRACE_ENTRY_START_H

#include <stdbool.h>

enum layer_state {
    LAYER_UNSTARTED,
    LAYER_IDLE, /* every call passes straight through */
    LAYER_WATCHING
};

extern _Atomic enum layer_state layer_state;

/* Says whether the layer is watching. Keeps errno. */
bool layer_start(void);

#endif
