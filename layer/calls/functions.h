/* The functions of functions.def, and the ways into them. */
#ifndef CLRACE_CALLS_FUNCTIONS_H
#define CLRACE_CALLS_FUNCTIONS_H

#include <stdbool.h>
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

/* One way into one function: an export, or a pointer that was handed to the loader or the program
 * in place of the real one. */
struct entrance {
    void *_Atomic target; /* the real function */
    void *handler;        /* NULL if the function is not modelled */
    const char *name, *signature;
    uint32_t function; /* past FUNCTION_COUNT for one that is not in the table */
    bool is_core;
    bool takes_properties; /* of a clCommand function, in the revision that the driver has */
};

#endif
