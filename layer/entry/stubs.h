/* The assembly through which every call arrives. A stub saves the argument registers, asks a C
 * function where the call is to go, restores them and jumps there. The destination thus sees the
 * program's own arguments and return address, whatever its prototype. */
#ifndef CLRACE_ENTRY_STUBS_H
#define CLRACE_ENTRY_STUBS_H

#define STUB_SIZE 16
#define SPARE_STUBS 2048
/* Spare stubs from here on also save the registers of floating-point arguments, which no function
 * in the table has. */
#define FIRST_UNKNOWN_STUB 1536

/* What the assembly reads of the C side, which route.c checks. */
#define ENTRANCE_SIZE 40
#define ENTRANCE_TARGET 0
#define ENTRANCE_HANDLER 8
#define THREAD_IN_CALL 32
#define THREAD_IN_RECORDER 33
#define THREAD_ENTRANCE 48
#define STATE_WATCHING 2

#ifndef __ASSEMBLER__

#include "calls/functions.h"

/* One for each stub: first the spares, for pointers that are handed out, and then the table of
 * functions, for the exports. */
extern struct entrance entrances[SPARE_STUBS + FUNCTION_COUNT];
extern const char spare_stubs[], end_of_stubs[];

/* Whether this is the address of an export or of a pointer from entrance_open. */
static inline bool stubs_hold(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)spare_stubs &&
           (uintptr_t)address < (uintptr_t)end_of_stubs;
}

void *entrance_route(struct entrance *entrance, const void *return_address);
void *dlsym_route(const void *unused, const void *return_address, void *const *arguments);

#endif
#endif
