/* Source that a program gave the driver, and where the program got it. */
#ifndef CLRACE_KERNEL_COMPILE_SOURCE_H
#define CLRACE_KERNEL_COMPILE_SOURCE_H

#include "kernel/ir/summary.h"

#include <clrace/records.h>

struct kernel_source;

/* A search through folders that the user did not name is worth its time only for a finding. */
enum home_seeking { SEEK_NEARBY, SEEK_EVERYWHERE };

struct source_locator {
    void *context;
    /* Gives the file that holds a line and changes the number to match, or gives NULL. */
    const char *(*locate)(void *context, const struct kernel_source *source,
                          enum home_seeking seeking, uint32_t *line);
};

struct kernel_source {
    struct trace_bytes text;
    /* Of the first program that was created with it. */
    struct trace_bytes files_read;
    uint32_t stack;
    const struct source_locator *locator; /* NULL until then */
};

/* The same place in the user's own file, where that is certain. */
struct kernel_place place_at_home(const struct kernel_place *place, enum home_seeking seeking);
/* " at FILE:LINE" for a sentence, or "" for NULL. The caller frees it. */
char *place_phrase(const struct kernel_place *place);
/* A copy of a sentence with that phrase, which names the user's own file in its stead. */
char *place_rephrase_at_home(const struct kernel_place *place, const char *sentence);

#endif
