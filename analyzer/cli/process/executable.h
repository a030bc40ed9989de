/* What a program's file tells about tracing it. */
#ifndef CLRACE_CLI_PROCESS_EXECUTABLE_H
#define CLRACE_CLI_PROCESS_EXECUTABLE_H

#include <clrace/launcher.h>

struct preload_obstacle {
    const char *cause;   /* NULL if the layer will be loaded */
    bool hides_children; /* what the program starts is not traced either */
};

/* `starter` describes the process that executes the file. */
struct preload_obstacle executable_obstacle(const char *path,
                                            const struct launcher_message *starter);
/* Whether it is a binary that names OpenCL's library or entry points, or needs one that does. */
bool executable_uses_opencl(const char *path);

#endif
