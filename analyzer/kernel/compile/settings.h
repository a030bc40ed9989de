/* What the user decides about compiling. */
#ifndef CLRACE_KERNEL_COMPILE_SETTINGS_H
#define CLRACE_KERNEL_COMPILE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

struct kernel_options {
    const char *const *search_paths; /* for includes that have moved */
    size_t search_path_count;
    bool remembers_binaries; /* write the cache of binaries' origins, and not only read it */
};

#endif
