/* From the lines that the IR names to files and text that people know. */
#ifndef CLRACE_KERNEL_COMPILE_PLACES_H
#define CLRACE_KERNEL_COMPILE_PLACES_H

#include "kernel/compile/unit.h"
#include "kernel/ir/ir.h"

/* The result matches ir->places. The caller frees it and each text in it. */
struct kernel_place *places_find(const units *list, const struct ir *ir);

#endif
