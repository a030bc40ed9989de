/* An entrance is one way into one function: an export, or a pointer that was handed to the loader
 * or the program in place of the real one. */
#ifndef CLRACE_ENTRY_ENTRANCE_H
#define CLRACE_ENTRY_ENTRANCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum function {
    FUNCTION_NONE,
#define CORE(name, handler, signature) FUNCTION_##name,
#define CORE_ANY CORE
#define EXTENSION CORE
#define EXTENSION_ANY CORE
#include "calls/functions.def"
    FUNCTION_COUNT
};

struct entrance {
    void *_Atomic target; /* the real function */
    void *handler;        /* NULL if the function is not modelled */
    const char *name, *signature;
    uint32_t function; /* past FUNCTION_COUNT for one that is not in the table */
    bool is_core;
    bool takes_properties; /* of a clCommand function, in the revision that the driver has */
};

/* The table's row, whose target only exports use. NULL for an unknown name. */
struct entrance *entrance_named(const char *name);
struct entrance *entrance_of(enum function function);

/* A pointer to call in place of `target`, and the same one each time. `like` gives all but the
 * target; its function is FUNCTION_NONE if it is not modelled. */
void *entrance_open(const struct entrance *like, void *target);

/* Whether this is the address of an export or of a pointer from entrance_open. */
bool entrance_is_ours(const void *address);

void entrance_after_fork(void);

#endif
