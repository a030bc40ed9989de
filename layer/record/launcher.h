/* Speaks to the clrace command that started the run, if there is one. Except for launcher_start,
 * all of this may run between vfork and exec. */
#ifndef CLRACE_RECORD_LAUNCHER_H
#define CLRACE_RECORD_LAUNCHER_H

#include <clrace/format.h>
#include <clrace/launcher.h>
#include <limits.h>

/* Reads the launcher's variable. */
void launcher_start(uint64_t run_id);
bool launcher_is_known(void);
/* Whether the path lies in the folder that the launcher removes when it ends. */
bool launcher_owns(const char *path);

/* False if nobody listens. `file` goes along unless it is -1. Keeps errno. */
bool launcher_post(struct launcher_message *message, const void *text, size_t size, int file);
/* The same for a line of text, also when the process is out of descriptors. */
bool launcher_tell(enum launcher_topic topic, const char *text, size_t size);
/* Gives a descriptor of the trace with this header, and its path if that is not NULL; or -1. It
 * changes errno only to EMFILE. */
int launcher_ask_for_trace(enum launcher_topic topic, const struct format_header *header,
                           char path[PATH_MAX]);

#endif
