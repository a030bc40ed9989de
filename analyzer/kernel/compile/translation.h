/* One build's source as the driver's preprocessor left it. */
#ifndef CLRACE_KERNEL_COMPILE_TRANSLATION_H
#define CLRACE_KERNEL_COMPILE_TRANSLATION_H

#include "kernel/compile/compiler.h"
#include "kernel/compile/includes.h"
#include "kernel/preprocess/preprocess.h"

struct translation {
    struct build_options options;
    struct includes includes;
    const struct driver *driver;
    struct preprocessed result;
};

/* `build` is a RECIPE_COMPILED of source. Asks the driver whatever that takes. */
void translation_make(struct translation *translation, struct compiler *compiler,
                      const struct kernel_program *build);
void translation_free(struct translation *translation);

#endif
