/* What the layer says on stderr. Both functions keep errno, and use neither malloc nor a FILE. */
#ifndef CLRACE_RECORD_MESSAGE_H
#define CLRACE_RECORD_MESSAGE_H

#include <stddef.h>

/* Prints "clrace: " and one line of up to 1,000 bytes, with control characters made harmless. */
__attribute__((format(printf, 1, 2))) void message_line(const char *format, ...);
/* Prints the text as it is, in one piece. A closed pipe raises no signal. */
void message_write(const char *text, size_t size);

#endif
