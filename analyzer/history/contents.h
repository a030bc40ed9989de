/* What objects hold where no capture shows it: program-scope variables once a launch has written
 * them, and objects that an earlier command of the same command buffer has written. */
#ifndef CLRACE_HISTORY_CONTENTS_H
#define CLRACE_HISTORY_CONTENTS_H

#include "model/model.h"

struct content {
    struct memory *memory;
    uint64_t capture; /* of the command buffer; 0 for a variable */
    void *bytes;      /* NULL if they are unknown */
};

/* A zeroed one is empty. */
typedef ARRAY(struct content) content_list;

/* NULL if the capture, or the variable's initial value, still holds. One of another object that
 * overlaps it says nothing about its bytes. */
const struct content *contents_find(const content_list *contents, const struct memory *memory,
                                    uint64_t capture);
/* Copies the object's bytes, which may be NULL. */
void contents_set(content_list *contents, struct memory *memory, uint64_t capture,
                  const void *bytes);
/* Drops those of other command buffers. */
void contents_keep_capture(content_list *contents, uint64_t capture);
void contents_free(content_list *contents);

#endif
