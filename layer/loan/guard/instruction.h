/* What an x86-64 instruction does with memory. This is only ever a reason to look closer, or to let
 * an access go; a watchpoint or a fault proves one. */
#ifndef CLRACE_LOAN_GUARD_INSTRUCTION_H
#define CLRACE_LOAN_GUARD_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_INSTRUCTION = 15, REGISTERS = 16 };

/* The general registers, by the numbers that instructions give them. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9 };

struct processor {
    uint64_t registers[REGISTERS];
    uint64_t place; /* of the next instruction */
};

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_STORE,  /* which does not use what was there */
    INSTRUCTION_STRING, /* works at %rdi, %rsi or both */
    INSTRUCTION_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_JUMP,         /* to where its operand says */
    INSTRUCTION_STACK_SWITCH, /* sets %rsp to what may lie in another stack */
    INSTRUCTION_SYSTEM        /* enters the kernel, or shows or changes the flags */
};

struct instruction {
    enum instruction_kind kind;
    bool is_masked, may_be_vector;
    /* Of its operand in memory; `reach` is 0 if it has none, and `length` may then be too. */
    size_t length;
    uint64_t address, reach;
    uint64_t slack; /* the address may be off by this much */
};

/* `code` has LONGEST_INSTRUCTION bytes, and is taken to lie at the processor's place. */
struct instruction instruction_decode(const uint8_t *code, const struct processor *processor);

#endif
