/* The macros that a program meets without having defined them: the driver's answer where there is
 * one, else what the specification promises, and else a guess that is marked as such. */
#ifndef CLRACE_KERNEL_COMPILE_PREDEFINED_H
#define CLRACE_KERNEL_COMPILE_PREDEFINED_H

#include "kernel/compile/driver.h"
#include "kernel/preprocess/world.h"

struct predefined {
    const struct kernel_program *build;
    const struct build_options *options;
    struct driver *driver;
    char device_version[4]; /* as in __OPENCL_VERSION__; empty if unknown */
    char language_version[4];
};

struct predefined predefined_for(const struct kernel_program *build,
                                 const struct build_options *options, struct driver *driver);
/* As world.macro. */
struct world_macro predefined_macro(const struct predefined *predefined, const char *name,
                                    bool is_in_condition);
/* The build's -D, -U, -imacros and -include as directives. */
struct text predefined_directives(const struct predefined *predefined);

#endif
