/* The quick pass's checks of accesses. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_WINDOWS_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_WINDOWS_H

#include "kernel/execute/translate/translation.h"

/* Gives the bytes that the site may go on to touch. */
LLVMValueRef jit_touch_quickly(struct jit *jit, const struct run_site *site, LLVMValueRef pointer);

#endif
