/* The variables that keep a child traced when its parent clears or replaces the environment. They
 * are added on the way, and the child's own copy of the layer takes them out of sight again. */
#ifndef CLRACE_ENTRY_HERITAGE_H
#define CLRACE_ENTRY_HERITAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Once the options are read: remembers the variables, and removes those that a parent's layer
 * added. Says whether there were any of those. `first_environment` is the kernel's array. */
bool heritage_receive(char *const *first_environment);
/* The file that children preload; NULL if this process writes no trace. */
const char *heritage_layer(void);

/* These two allocate nothing. The first gives the room that the second needs, or 0 if the
 * environment, which may be NULL, is to stay as it is. */
size_t heritage_room(char *const *environment);
/* Gives the completed environment, and sets `*added` to the part of it that is new. */
char **heritage_complete(char *const *environment, void *room, char ***added);

#endif
