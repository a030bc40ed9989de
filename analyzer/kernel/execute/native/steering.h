/* Whether results that the device may compute otherwise can change what a kernel does. */
#ifndef CLRACE_KERNEL_EXECUTE_NATIVE_STEERING_H
#define CLRACE_KERNEL_EXECUTE_NATIVE_STEERING_H

#include "kernel/execute/translate/translation.h"

/* After the translation, which has listed the inexact values. */
void steering_survey(struct jit *jit);

#endif
