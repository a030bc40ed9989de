/* What the preprocessor makes of a program. */
#ifndef CLRACE_KERNEL_PREPROCESS_RESULT_H
#define CLRACE_KERNEL_PREPROCESS_RESULT_H

#include "base/array.h"
#include "kernel/preprocess/world.h"

#include <glib.h>
#include <stdint.h>

/* A #line directive. The output keeps each file's own numbers. */
struct renumbering {
    const struct source_file *file;
    uint32_t from, to; /* the next line's number in the file, and the one that it is given */
    char *title;
};

struct preprocessed {
    char *error; /* "FILE:LINE:COLUMN: error: ...", or NULL */
    GString *text;
    ARRAY(struct renumbering) renumberings;
    GHashTable *doubts;  /* the doubt of each declared name that has one */
    char *general_doubt; /* one that could change anything, or NULL */
};

#endif
