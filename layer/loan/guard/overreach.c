#include "loan/guard/overreach.h"

#include "stack/modules.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

static struct {
    uint64_t identity;
    void *move, *copy, *set, *compare;
} libc;

static void *function_named(void *library, const char *name)
{
    char *address = library ? dlsym(library, name) : NULL;
    return address ? _Unwind_FindEnclosingFunction(address + 1) : NULL;
}

void overreach_start(void)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    libc.move = function_named(library, "memmove");
    libc.copy = function_named(library, "memcpy");
    libc.set = function_named(library, "memset");
    libc.compare = function_named(library, "memcmp");
    libc.identity = modules_find((uintptr_t)libc.compare).identity;
}

#ifdef __x86_64__

enum { SHORTEST_MASKED = 5, LONGEST_MASKED = 12, EVEX = 0x62, VEX = 0xc4 };

/* Of a ModRM byte with what follows it; 0 if it names no memory. */
static size_t operand_length(const uint8_t *operand)
{
    unsigned mode = operand[0] >> 6, base = operand[0] & 7;
    bool has_index = base == 4;
    if (has_index)
        base = operand[1] & 7;
    return mode == 3 ? 0 : 1U + has_index + (mode == 1 ? 1U : mode == 2 || base == 5 ? 4U : 0U);
}

static bool is_masked(const uint8_t *code, size_t length)
{
    if (code[0] == EVEX) {
        size_t operand = operand_length(code + 5), immediate = length - 5 - operand;
        return (code[2] & 4) && (code[3] & 7) && operand && immediate <= 1;
    }
    uint8_t opcode = code[3];
    bool is_masked_move = (opcode & 0xfc) == 0x2c || opcode == 0x8c || opcode == 0x8e;
    return code[0] == VEX && (code[1] & 0x1f) == 2 && is_masked_move &&
           4 + operand_length(code + 4) == length;
}

/* Instructions cannot be decoded backwards, so this tries each length. */
static bool may_follow_masked_instruction(uint64_t address)
{
    uint8_t code[LONGEST_MASKED + 2] = {0};
    struct iovec to = {code, LONGEST_MASKED},
                 from = {(void *)(address - LONGEST_MASKED), LONGEST_MASKED};
    if (syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL) != LONGEST_MASKED)
        return true;
    for (size_t length = SHORTEST_MASKED; length <= LONGEST_MASKED; length++)
        if (is_masked(code + LONGEST_MASKED - length, length))
            return true;
    return false;
}

bool overreach_is_possible(const ucontext_t *context, struct watch watch)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    uint64_t address = (uint64_t)registers[REG_RIP], first = (uint64_t)registers[REG_RDI];
    uint64_t second = (uint64_t)registers[REG_RSI], third = (uint64_t)registers[REG_RDX];
    bool is_libcs = modules_find(address).identity == libc.identity;
    void *function = is_libcs ? _Unwind_FindEnclosingFunction((void *)address) : NULL;
    /* These two still have their arguments when they make such an access. */
    if (function && function == libc.compare)
        return first != watch.address && second != watch.address;
    if (may_follow_masked_instruction(address))
        return !function || function != libc.set || first >= watch.address + watch.size ||
               first + third <= watch.address;
    return is_libcs && watch.sees_loads && function != libc.move && function != libc.copy &&
           function != libc.set;
}

#else

/* No watchpoint is set there. */
bool overreach_is_possible(const ucontext_t *context, struct watch watch)
{
    (void)context, (void)watch;
    return true;
}

#endif
