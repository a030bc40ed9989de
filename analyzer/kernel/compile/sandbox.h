/* A private folder, and tools that run in it with no shell, no environment and limited means. */
#ifndef CLRACE_KERNEL_COMPILE_SANDBOX_H
#define CLRACE_KERNEL_COMPILE_SANDBOX_H

#include "kernel/compile/text.h"

enum sandbox_outcome {
    SANDBOX_DONE,
    SANDBOX_FAILED,
    SANDBOX_CRASHED, /* which is also how running out of memory ends */
    SANDBOX_STOPPED, /* it took too long, or waited for something */
    SANDBOX_NO_TOOL
};

/* Gives a new folder's path, or NULL with errno set. Closing removes it and frees the path. */
char *sandbox_open(void);
void sandbox_close(char *folder);
/* Creates a file and the folders on its way. False if that fails or `name` leads outside. */
bool sandbox_write(const char *folder, const char *name, struct text text);
struct text sandbox_read(const char *folder, const char *name);
/* The first argument is the tool's path. `messages` receives the start of what it printed. */
enum sandbox_outcome sandbox_run(const char *folder, const strings *arguments,
                                 struct text *messages);

#endif
