/* Finds the user's file for a line of a kernel that the program passed as a string. One thread at a
 * time. */
#ifndef CLRACE_SYMBOLS_HOMES_H
#define CLRACE_SYMBOLS_HOMES_H

#include "finding/stack.h"
#include "symbols/search.h"

enum { HOMES_MAX_LINES = 256 }; /* that are sought beyond the files that the program read */

struct homes;

/* What is known of how a program came by its source. */
struct source_clues {
    struct trace_bytes text;       /* its address must name no other source later */
    struct trace_bytes files_read; /* a NUL ends each path */
    const struct stack *creation;
    bool seeks_far; /* also in the folders of that stack's files, and in the current one */
};

/* The arguments must outlast it. */
struct homes *homes_new(const struct file_search *search, const char *const *search_paths,
                        size_t search_path_count);
void homes_free(struct homes *homes);
/* Gives the file and changes `line`, but only if the match is certain; else NULL. The path lasts as
 * long as `homes`. */
const char *homes_locate(struct homes *homes, const struct source_clues *clues, uint32_t *line);

#endif
