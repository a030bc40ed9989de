/* Finds binaries, debug files and sources that may have moved. Threads may share one search.
 * Results are paths for the caller to free, or NULL. */
#ifndef CLRACE_SYMBOLS_SEARCH_H
#define CLRACE_SYMBOLS_SEARCH_H

#include "symbols/debug_pool.h"

#include <clrace/records.h>

struct file_search;

/* `paths` are folders or files, and must outlive the search. */
struct file_search *search_new(const char *const *paths, size_t count);
void search_free(struct file_search *search);
/* For the binaries that it finds. It lasts as long as the search. */
struct debug_pool *search_debug_pool(const struct file_search *search);

/* An ELF file with this build id, which may be a separate debug file. */
char *search_binary(struct file_search *search, const char *path, struct trace_bytes build_id,
                    bool needs_debug_info);
/* The path itself, or the longest ending of it that exists in a searched folder. */
char *search_source(const struct file_search *search, const char *path);

#endif
