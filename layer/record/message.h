/* What the layer says on stderr. It never writes to a file that the program has put in the place of
 * that stream. These functions keep errno, and use neither malloc nor a FILE. */
#ifndef CLRACE_RECORD_MESSAGE_H
#define CLRACE_RECORD_MESSAGE_H

#include <stddef.h>

/* As early as possible: notes which file is stderr. */
void message_start(void);

/* Prints "clrace: " and one line of up to 1,000 bytes, with control characters made harmless. */
__attribute__((format(printf, 1, 2))) void message_line(const char *format, ...);
/* Says why calls go unrecorded: to the launcher, which then fails the run, or else as a line. */
__attribute__((format(printf, 1, 2))) void message_trouble(const char *format, ...);
/* Prints the text as it is, in one piece, and raises no signal. */
void message_write(const char *text, size_t size);

#endif
