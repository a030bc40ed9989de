/* Keeps with a trace what the drivers say about its programs' macros, so that it can be analysed
 * where they are not installed. */
#ifndef CLRACE_REPLAY_ANSWERS_H
#define CLRACE_REPLAY_ANSWERS_H

/* For a trace whose process has just ended. Gives NULL, or the cause of a failure for the caller to
 * free. */
char *answers_keep(const char *path);

#endif
