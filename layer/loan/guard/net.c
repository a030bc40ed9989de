#include "loan/guard/net.h"

#include "loan/guard/signals.h"
#include "loan/guard/solitude.h"

#include <linux/audit.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* Older headers lack these. */
enum { SET_DISPATCH = 59, DISPATCH_ON = 1, CODE_OF_DISPATCH = 2 };

/* The kernel reads this byte at each system call. */
static atomic_bool is_up;
/* A signal may be on its way even though another thread has dropped the net. */
static _Thread_local bool expects_signal;

bool net_is_up(void)
{
    return is_up;
}

void net_drop(void)
{
    is_up = false;
}

#ifdef __x86_64__

enum { SYSCALL_LENGTH = 2 };

/* The only code whose calls pass. The gate goes on at %rcx, and keeps clear of the red zone. The
 * return has the C library's very bytes, by which unwinders know a signal's frame. */
extern const char net_gate[], net_return[], net_end[];
__asm__(".pushsection .text\n"
        ".hidden net_gate, net_return, net_end\n"
        ".globl net_gate, net_return, net_end\n"
        "net_gate: .cfi_startproc simple\n"
        "  .cfi_def_cfa %rsp, 0\n"
        "  .cfi_register %rip, %rcx\n"
        "  lea -128(%rsp), %rsp\n"
        "  .cfi_adjust_cfa_offset 128\n"
        "  push %rcx\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  .cfi_rel_offset %rip, 0\n"
        "  syscall\n"
        "  ret $128\n"
        "  .cfi_endproc\n"
        "  nop\n"
        "net_return: movq $15, %rax\n"
        "  syscall\n"
        "  ud2\n"
        "net_end:\n"
        ".popsection");

/* It would refuse the two returns that are changed here. Elsewhere the instruction does nothing. */
static bool has_shadow_stack(void)
{
    uint64_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer != 0;
}

static bool cover_this_thread(void)
{
    expects_signal =
        syscall(SYS_prctl, SET_DISPATCH, DISPATCH_ON, net_gate, net_end - net_gate, &is_up) == 0;
    return expects_signal;
}

bool net_spread(void)
{
    if (!is_up && !has_shadow_stack() && !solitude_has_supervisor() &&
        !solitude_has_other_callers() && signals_suit_net() && cover_this_thread())
        is_up = true;
    return is_up;
}

static greg_t *registers_of(const void *context)
{
    return ((ucontext_t *)context)->uc_mcontext.gregs;
}

bool net_has_caught(const siginfo_t *info, const void *context, struct system_call *call)
{
    static const int places[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    if (info->si_code != CODE_OF_DISPATCH || !expects_signal)
        return false;
    call->number = info->si_arch == AUDIT_ARCH_X86_64 ? info->si_syscall : -1;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        call->arguments[i] = (uint64_t)registers_of(context)[places[i]];
    return true;
}

void net_let_through(void *context)
{
    greg_t *registers = registers_of(context);
    registers[REG_RCX] = registers[REG_RIP];
    registers[REG_RIP] = (greg_t)net_gate;
}

void net_repeat(void *context)
{
    net_drop();
    expects_signal = false;
    registers_of(context)[REG_RIP] -= SYSCALL_LENGTH;
}

/* The handler's return address lies just below its context. */
void net_let_handler_return(void *context)
{
    if (is_up && expects_signal)
        ((const void **)context)[-1] = net_return;
}

#else

/* Linux has no such dispatch for other processors. */
bool net_spread(void)
{
    return false;
}

bool net_has_caught(const siginfo_t *info, const void *context, struct system_call *call)
{
    (void)info, (void)context, (void)call;
    return expects_signal;
}

void net_let_through(void *context)
{
    (void)context;
}

void net_repeat(void *context)
{
    (void)context;
}

void net_let_handler_return(void *context)
{
    (void)context;
}

#endif
