/* A few lines of source around a site. */
#ifndef CLRACE_FINDING_EXCERPT_H
#define CLRACE_FINDING_EXCERPT_H

#include "base/arena.h"

#include <stdint.h>

enum { EXCERPT_CONTEXT = 3, EXCERPT_MAX_FILE_SIZE = 16 << 20 };

struct excerpt {
    uint32_t first_line, line; /* of lines[0], and of the site */
    size_t count;
    const char *lines[2 * EXCERPT_CONTEXT + 1]; /* inert */
};

/* These give NULL if there is no such line. Only regular files within the limit are read. */
const struct excerpt *excerpt_from_text(struct arena *arena, const char *text, size_t size,
                                        uint32_t line);
const struct excerpt *excerpt_from_file(struct arena *arena, const char *path, uint32_t line);
/* The site's line without its indentation. */
const char *excerpt_text(const struct excerpt *excerpt);

#endif
