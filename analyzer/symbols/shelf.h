/* The source files that may hold a kernel's text, each read once. */
#ifndef CLRACE_SYMBOLS_SHELF_H
#define CLRACE_SYMBOLS_SHELF_H

#include "symbols/gist.h"

enum { SHELF_MAX_ENTRIES = 20000 /* per folder */, SHELF_MAX_BYTES = 64 << 20 };

struct source_shelf;

struct shelf_match {
    const char *path; /* lasts as long as the shelf */
    struct gist_match match;
};

struct source_shelf *shelf_new(void);
void shelf_free(struct source_shelf *shelf);
/* Improves `best` with a file, or with the sources at any depth in a folder. */
void shelf_search(struct source_shelf *shelf, const char *place, const struct gist *program,
                  uint32_t line, struct shelf_match *best);

#endif
