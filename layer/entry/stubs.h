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
/* Of struct entrance, and of this_thread.in_call. */
#define ENTRANCE_SIZE 40
#define IN_CALL_OFFSET 32

#ifndef __ASSEMBLER__

#include <stdint.h>

/* SPARE_STUBS stubs for pointers that are handed out. They are numbered from 0, and the exports'
 * own stubs after them in the order of the table. */
extern const char spare_stubs[], end_of_stubs[];

void *entrance_route(uint32_t stub, const void *return_address);
void *dlsym_route(uint32_t unused, const void *return_address, void *const *arguments);

#endif
#endif
