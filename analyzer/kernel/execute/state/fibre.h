/* Stacks that take turns on one thread. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_FIBRE_H
#define CLRACE_KERNEL_EXECUTE_STATE_FIBRE_H

#include <stddef.h>
#include <ucontext.h>

struct fibre {
#ifdef __x86_64__
    void *stack_pointer;
#else
    ucontext_t context;
    void (*start)(void *);
    void *argument;
#endif
};

/* `start` must not return. */
void fibre_prepare(struct fibre *fibre, char *stack, size_t size, void (*start)(void *),
                   void *argument);
void fibre_switch(struct fibre *from, struct fibre *to);

#endif
