/* Call stacks, interned. The first use of a stack or of a module writes it to the trace, so take
 * the stack before the record that names it is begun. Call these between observers_enter and
 * observers_leave. They keep errno, and give 0 if there is no stack to be had. */
#ifndef CLRACE_STACK_STACK_H
#define CLRACE_STACK_STACK_H

#include "stack/unwind.h"

/* Called by observers_start. */
void stack_start(void);

/* The calling thread's stack without the frames of clrace and of the ICD loader: at most
 * CLRACE_STACK_DEPTH frames, and an interpreter's innermost frames if one is running. */
uint32_t stack_capture(void);

/* The same for an access to guarded memory, also from the handler of its signal. */
uint32_t stack_capture_access(enum walk_start start);

/* Just the frame of `return_address`, the __builtin_return_address(0) of an entrance, for a few
 * nanoseconds. Where that says nothing about the program (it lies in the ICD loader, or a Python
 * interpreter made the call) this looks further by itself. */
uint32_t stack_of_caller(const void *return_address);
/* What that has given before, if the address alone decides it; otherwise 0. */
uint32_t stack_of_known_caller(const void *return_address);

/* Writes the modules that are loaded now and not yet on file, so that the trace knows the static
 * storage of those that no stack mentions. Call it when the trace is opened. */
void stack_note_modules(void);

/* In the child of a fork, whose trace is a new one: everything is written again on its next use. */
void stack_after_fork(void);

struct stack_site {
    uint64_t address;                  /* of the innermost frame; 0 if the stack is forgotten */
    const struct script_frame *script; /* the interpreter's innermost frame, or NULL */
};

struct stack_site stack_site(uint32_t id);

#endif
