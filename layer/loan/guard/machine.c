#include "loan/guard/machine.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

size_t machine_read_code(uint8_t *code, uint64_t place, size_t size)
{
    struct iovec to = {code, size}, from = {(void *)place, size};
    long read = syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL);
    return read > 0 ? (size_t)read : 0;
}

#ifdef __x86_64__

enum { FAULT_IS_STORE = 1 << 1, TRAP_FLAG = 1 << 8 };

static greg_t *registers_of(const void *context)
{
    return ((ucontext_t *)context)->uc_mcontext.gregs;
}

bool machine_fault_is_store(const void *context)
{
    return registers_of(context)[REG_ERR] & FAULT_IS_STORE;
}

struct processor machine_processor(const void *context)
{
    static const int places[REGISTERS] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                          REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                          REG_R12, REG_R13, REG_R14, REG_R15};
    struct processor processor = {.place = (uint64_t)registers_of(context)[REG_RIP]};
    for (size_t i = 0; i < REGISTERS; i++)
        processor.registers[i] = (uint64_t)registers_of(context)[places[i]];
    return processor;
}

bool machine_is_stepping(const void *context)
{
    return registers_of(context)[REG_EFL] & TRAP_FLAG;
}

void machine_set_stepping(void *context, bool is_stepping)
{
    greg_t *flags = &registers_of(context)[REG_EFL];
    *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

#else

bool machine_fault_is_store(const void *context)
{
    enum { IS_STORE = 1 << 6 };
    const struct _aarch64_ctx *part =
        (const void *)((const ucontext_t *)context)->uc_mcontext.__reserved;
    while (part->magic && part->magic != ESR_MAGIC)
        part = (const void *)((const char *)part + part->size);
    return !part->magic || ((const struct esr_context *)part)->esr & IS_STORE;
}

struct processor machine_processor(const void *context)
{
    (void)context;
    return (struct processor){0};
}

bool machine_is_stepping(const void *context)
{
    (void)context;
    return false;
}

void machine_set_stepping(void *context, bool is_stepping)
{
    (void)context, (void)is_stepping;
}

#endif
