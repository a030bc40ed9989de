/* Descriptors for the layer's own brief use, in a process that may have none to spare. */
#ifndef CLRACE_BASE_DESCRIPTORS_H
#define CLRACE_BASE_DESCRIPTORS_H

#include <stdbool.h>

/* Calls `work`, which must close what it opens. If that fails with EMFILE, it is called again with
 * a table of descriptors of its own. Gives its result, and leaves its errno. */
bool descriptors_lend(bool (*work)(void *context), void *context);
/* Moves a descriptor away from those that the program is given next. Keeps errno. */
int descriptors_move_high(int file);
/* Keeps errno, and is no cancellation point. */
void descriptors_close(int file);

#endif
