/* The functions, files and lines of one ELF file, through libdw. Threads may share them. */
#ifndef CLRACE_SYMBOLS_DEBUG_INFO_H
#define CLRACE_SYMBOLS_DEBUG_INFO_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

struct debug_info;

/* The strings are the caller's to free, and NULL where unknown. */
struct source_place {
    char *function, *file;
    uint32_t line;
};

typedef ARRAY(struct source_place) source_places;

/* NULL if the file cannot be read. Nothing is looked up on the network. */
struct debug_info *debug_info_open(const char *path);
void debug_info_close(struct debug_info *info);
/* Whether it has lines that can be read. */
bool debug_info_is_readable(struct debug_info *info);
/* The code at an address as linked: inlined functions from the innermost, then the real one. There
 * is always at least one place. */
source_places debug_info_resolve(struct debug_info *info, uint64_t address);

#endif
