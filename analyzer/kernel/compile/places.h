/* From the lines that the compiled code names to files and text that people know. */
#ifndef CLRACE_KERNEL_COMPILE_PLACES_H
#define CLRACE_KERNEL_COMPILE_PLACES_H

#include "kernel/compile/unit.h"
#include "kernel/ir/summary.h"

/* One program's. A zeroed one is ready. */
struct places {
    struct lined_file *files;
    struct known_place *table;
};

/* `file` is a name in the debug information. The result lasts as long as `places`. */
const struct kernel_place *places_find(struct places *places, const units *list, const char *file,
                                       uint32_t line);
void places_free(struct places *places);

#endif
