/* What objects hold where no capture shows it: program-scope variables once a launch has written
 * them, and objects that an earlier command of the same command buffer has written. */
#ifndef CLRACE_HISTORY_CONTENTS_H
#define CLRACE_HISTORY_CONTENTS_H

#include "model/model.h"
#include "trace/capture.h"

/* What one command has left in a region of an object. */
struct content {
    struct memory *memory;
    struct region region;
    uint64_t capture; /* of the command buffer's run; 0 for a variable */
    GBytes *bytes;    /* repeated as often as it takes; NULL if they are unknown */
};

/* The newest comes last. A zeroed one is empty. */
typedef ARRAY(struct content) content_list;

/* False if the capture, or the variable's initial value, still holds. */
bool contents_have_changed(const content_list *contents, const struct memory *memory,
                           uint64_t capture);
/* The bytes of an object that has changed, for the caller to free; or NULL if some are unknown. */
void *contents_assemble(const content_list *contents, const struct memory *memory, uint64_t capture,
                        const struct captured_object *captured);

/* Notes all of the object's bytes, which may be NULL. */
void contents_set(content_list *contents, struct memory *memory, uint64_t capture,
                  const void *bytes);
/* Follows a fill or a copy within a command buffer. Without `objects` its result is unknown. */
void contents_transfer(content_list *contents, const struct work *work, uint64_t capture,
                       const struct capture *objects);
void contents_end_run(content_list *contents, uint64_t capture);
void contents_free(content_list *contents);

#endif
