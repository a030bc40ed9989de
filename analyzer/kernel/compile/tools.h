/* Running clang, llvm-spirv and clrace-lower, and saying why that failed. */
#ifndef CLRACE_KERNEL_COMPILE_TOOLS_H
#define CLRACE_KERNEL_COMPILE_TOOLS_H

#include "kernel/compile/cache.h"
#include "kernel/compile/obstacle.h"
#include "kernel/compile/sandbox.h"

enum tool { TOOL_CLANG, TOOL_SPIRV, TOOL_LOWER };

/* What a tool made of its input: its output if it is done, and else its messages. */
struct tool_result {
    enum sandbox_outcome outcome;
    struct text text;
};

/* The path of one of clrace's own helper programs for the caller to free, or NULL. */
char *tools_path(const char *name);

struct sandbox_result tools_run(enum tool tool, const strings *arguments, struct text input);
/* Begins the key of a result, which changes whenever the tool does. */
GChecksum *tools_begin_key(enum tool tool);
/* The result has no data if it is not in the cache. One that may have been bad luck is not kept. */
struct tool_result tools_recall(struct cache_key key);
void tools_remember(struct cache_key key, struct tool_result result);
/* Runs the tool, unless `caches` and some run of clrace has done the same before. */
struct tool_result tools_run_once(enum tool tool, const strings *arguments, struct text input,
                                  bool caches);
/* Gives the output, or frees the result and explains why there is none. */
struct text tools_output(enum tool tool, struct tool_result result, struct obstacle *obstacle);

#endif
