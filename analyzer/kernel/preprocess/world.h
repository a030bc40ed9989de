/* What lies outside a program's text: the macros that the driver defines, and the files that it
 * would include.
 *
 * A *doubt* is the name of a macro, or of a file, about which the driver's choice is unknown. It
 * comes with a guess, and spreads to everything that the guess could change. */
#ifndef CLRACE_KERNEL_PREPROCESS_WORLD_H
#define CLRACE_KERNEL_PREPROCESS_WORLD_H

#include <stdbool.h>
#include <stddef.h>

struct source_file {
    const char *title; /* for people */
    const char *alias; /* names it in the output; plain letters */
    const char *text;
    size_t size;
};

struct world_macro {
    /* NULL if it is no macro. A function-like one expands to its own name. */
    const char *expansion;
    bool is_doubtful;
};

struct inclusion {
    const char *name;
    bool is_quoted;
    const struct source_file *includer;
    bool is_next; /* #include_next */
};

struct world_file {
    const struct source_file *file; /* NULL if there is none; equal files are one object */
    bool is_doubtful;
};

/* All that these give must outlast the preprocessing. */
struct world {
    void *context;
    /* A name that the program has not defined or undefined; or, in a condition, a call such as
     * "__has_builtin(x)". Outside conditions, a name that is no macro is left to the compiler. */
    struct world_macro (*macro)(void *context, const char *name, bool is_in_condition);
    /* A name in a condition that was skipped, which another guess might reach. */
    void (*foresee)(void *context, const char *name);
    struct world_file (*include)(void *context, struct inclusion inclusion);
    struct world_macro (*has_include)(void *context, struct inclusion inclusion);
};

#endif
