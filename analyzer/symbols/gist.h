/* Finds a line of a kernel's source in a file that holds it as it is, or as string literals. */
#ifndef CLRACE_SYMBOLS_GIST_H
#define CLRACE_SYMBOLS_GIST_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* A text without what quoting adds or changes: spaces, quotes, commas and escapes. */
struct gist {
    char *letters;
    size_t size;
    ARRAY(size_t) line_starts; /* in `letters`, and then `size` */
};

struct gist_match {
    uint32_t line;  /* in the file; 0 if there is none, or several fit equally well */
    size_t letters; /* that agree, of the line and around it; 0 if too few do */
};

struct gist gist_of(const char *text, size_t size);
void gist_free(struct gist *gist);
struct gist_match gist_find(const struct gist *file, const struct gist *program, uint32_t line);

#endif
