/* What the user decides about compiling. */
#ifndef CLRACE_KERNEL_COMPILE_SETTINGS_H
#define CLRACE_KERNEL_COMPILE_SETTINGS_H

#include "kernel/compile/source.h"

struct kernel_options {
    const char *const *search_paths; /* for includes that have moved */
    size_t search_path_count;
    /* The program has run here just now, so its files are as it saw them, and the origins of its
     * binaries are worth remembering. */
    bool follows_the_run;
    bool asks_drivers; /* about their macros, if they are installed */
    bool asks_ahead;   /* at each build, and not only when one of its kernels is wanted */
    bool caches;       /* the drivers' answers and compiled code, in the user's cache */
    struct source_locator locator;
};

#endif
