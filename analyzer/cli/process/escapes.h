/* The processes of a run that escaped its recording, wholly or in part. */
#ifndef CLRACE_CLI_PROCESS_ESCAPES_H
#define CLRACE_CLI_PROCESS_ESCAPES_H

#include "cli/process/traces.h"

#include <clrace/launcher.h>

struct escape {
    uint32_t pid;
    uint64_t unix_ns; /* a trace of this process from then on shows that it did not escape */
    char *text;       /* names the process and the cause */
    bool uses_opencl; /* otherwise only what it may have started is unknown */
};

struct announced_trace {
    uint32_t pid;
    char *program, *path;
};

/* A zeroed list is empty. */
struct escapes {
    ARRAY(struct escape) list;
    ARRAY(struct announced_trace) traces;
    struct _GHashTable *harmless; /* the files that were found not to use OpenCL */
};

void escapes_note_trace(struct escapes *escapes, const struct launcher_message *from,
                        const char *path);
void escapes_note_trouble(struct escapes *escapes, const struct launcher_message *from,
                          const char *cause);
/* For a LAUNCHER_PROGRAM. `file` stays open. */
void escapes_note_program(struct escapes *escapes, const struct launcher_message *from, int file,
                          const char *arguments, size_t size);
/* Once the run has ended: adds the announced traces to `traces`, and holds the list against them.
 * Says whether a process that uses OpenCL escaped. */
bool escapes_settle(struct escapes *escapes, struct traces *traces);
void escapes_free(struct escapes *escapes);

#endif
