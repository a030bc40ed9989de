/* What stands in the way of an analysis. */
#ifndef CLRACE_KERNEL_COMPILE_OBSTACLE_H
#define CLRACE_KERNEL_COMPILE_OBSTACLE_H

#include <stdbool.h>

/* Zeroed, nothing does. */
struct obstacle {
    char *reason, *remedy;
    char *diagnostics; /* all that a tool printed if it refused its input, or NULL */
};

/* Keeps an obstacle that is already there. Gives false, so that a caller can return it. */
__attribute__((format(printf, 3, 4))) bool
obstacle_set(struct obstacle *obstacle, const char *remedy, const char *format, ...);
/* The same, with the first error in `diagnostics` in brackets after `reason`. */
bool obstacle_quote(struct obstacle *obstacle, const char *remedy, const char *reason,
                    const char *diagnostics);
void obstacle_free(struct obstacle *obstacle);

#endif
