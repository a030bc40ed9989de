/* Tells the user's code from that of libraries, wrappers and system headers. */
#ifndef CLRACE_SYMBOLS_OWN_CODE_H
#define CLRACE_SYMBOLS_OWN_CODE_H

#include "finding/stack.h"

/* Sets is_own, is_binding and is_driver from its names. */
void frame_classify(struct frame *frame);
bool frame_looks_own(const struct frame *frame);

#endif
