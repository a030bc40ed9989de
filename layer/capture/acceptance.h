/* Copies cannot be taken back when the driver refuses their launch. Behind a user event that the
 * program then never sets, they would block its queue for good. */
#ifndef CLRACE_CAPTURE_ACCEPTANCE_H
#define CLRACE_CAPTURE_ACCEPTANCE_H

#include <clrace/records.h>

/* Whether queries find no reason for the driver to refuse the launch. */
bool acceptance_is_likely(const struct trace_enqueue *launch);

#endif
