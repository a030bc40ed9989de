/* Running clang, llvm-spirv and clrace-lower, and saying why that failed. */
#ifndef CLRACE_KERNEL_COMPILE_TOOLS_H
#define CLRACE_KERNEL_COMPILE_TOOLS_H

#include "kernel/compile/text.h"

enum tool { TOOL_CLANG, TOOL_SPIRV, TOOL_LOWER };

/* What stands in the way of an analysis. Zeroed, nothing does. */
struct obstacle {
    char *reason, *remedy;
    char *diagnostics; /* all that the tool printed if it refused its input, or NULL */
};

/* Keeps an obstacle that is already there. Gives false, so that a caller can return it. */
__attribute__((format(printf, 3, 4))) bool
obstacle_set(struct obstacle *obstacle, const char *remedy, const char *format, ...);
void obstacle_free(struct obstacle *obstacle);

/* A sandbox for the tools, or NULL. */
char *tools_open(struct obstacle *obstacle);
bool tools_write(const char *folder, const char *name, struct text text, struct obstacle *obstacle);
/* Gives the file "output" that the tool wrote, or no data. */
struct text tools_run(enum tool tool, const char *folder, const strings *arguments,
                      struct obstacle *obstacle);

#endif
