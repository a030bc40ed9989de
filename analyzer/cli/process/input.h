/* Gives each run of a program the same standard input. */
#ifndef CLRACE_CLI_PROCESS_INPUT_H
#define CLRACE_CLI_PROCESS_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

struct input {
    int first; /* the descriptor for the first run */
    int copy;  /* a file that holds what that run could read; -1 for a device, which needs none */
    off_t start;
};

/* A pipe, socket or terminal is copied as the first run takes from it. Complains of a failure. */
bool input_open(struct input *input);
/* Once the first run has ended: gives a new descriptor for a further run, or -1 if the copy is not
 * whole. */
int input_repeat(struct input *input);
void input_close(struct input *input);

#endif
