#include "kernel/execute/state/fibre.h"

#include <stdint.h>

#ifdef __x86_64__

/* swapcontext makes a system call, which would cost fifty times as much at every barrier. */
void fibre_begin(void);
__asm__(".pushsection .text\n"
        ".globl fibre_switch, fibre_begin\n"
        ".p2align 4\n"
        "fibre_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        "fibre_begin:\n"
        "  mov %r15, %rdi\n"
        "  call *%r14\n"
        ".popsection");

void fibre_prepare(struct fibre *fibre, char *stack, size_t size, void (*start)(void *),
                   void *argument)
{
    enum { R15, R14, RETURN_ADDRESS = 6, FRAME_WORDS };
    uintptr_t *frame = (uintptr_t *)((uintptr_t)(stack + size) / 16 * 16) - FRAME_WORDS;
    frame[R15] = (uintptr_t)argument;
    frame[R14] = (uintptr_t)start;
    frame[RETURN_ADDRESS] = (uintptr_t)fibre_begin;
    fibre->stack_pointer = frame;
}

#else

static _Thread_local struct fibre *running;

static void begin(void)
{
    running->start(running->argument);
}

void fibre_prepare(struct fibre *fibre, char *stack, size_t size, void (*start)(void *),
                   void *argument)
{
    *fibre = (struct fibre){.start = start, .argument = argument};
    getcontext(&fibre->context);
    fibre->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    makecontext(&fibre->context, begin, 0);
}

void fibre_switch(struct fibre *from, struct fibre *to)
{
    running = to;
    swapcontext(&from->context, &to->context);
}

#endif
