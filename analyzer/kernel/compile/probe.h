/* Source that makes a driver tell its macros. It fails to build, with the answers as the text of
 * the error, so the driver does little more than preprocess, and nothing runs on the device.
 *
 * A *question* is a name, a call of a function-like macro, or __has_include(<name>). Its *answer*
 * is "" for no macro, and else "=" and the expansion. */
#ifndef CLRACE_KERNEL_COMPILE_PROBE_H
#define CLRACE_KERNEL_COMPILE_PROBE_H

#include "kernel/compile/text.h"

/* Questions come from an untrusted trace. Only those that cannot escape from the probe are fit. */
bool probe_is_fit(const char *question);
struct text probe_write(const strings *questions);
/* An answer per question from the build log, or none at all. */
strings probe_read(const char *log, size_t count);

#endif
