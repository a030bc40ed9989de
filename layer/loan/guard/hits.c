#include "loan/guard/hits.h"

#include "loan/guard/callees.h"
#include "loan/guard/guards.h"
#include "loan/guard/machine.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <unwind.h>

static struct {
    void *move, *copy, *set, *compare;
} libc;

static void *function_named(void *library, const char *name)
{
    char *address = library ? dlsym(library, name) : NULL;
    return address ? _Unwind_FindEnclosingFunction(address + 1) : NULL;
}

void hits_start(void)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    libc.move = function_named(library, "memmove");
    libc.copy = function_named(library, "memcpy");
    libc.set = function_named(library, "memset");
    libc.compare = function_named(library, "memcmp");
}

/* What the instruction that has just trapped may have been. */
struct suspicions {
    bool is_masked, is_store;
    bool begins_outside; /* a vector, whose first lanes are free */
};

static bool may_reach(const struct instruction *instruction, struct watch watch)
{
    uint64_t first = instruction->address - instruction->slack;
    return watch.address + watch.size - 1 - first <
           instruction->reach + 2 * instruction->slack + watch.size;
}

static bool is_guarded(uint64_t address)
{
    bool has_guard = false;
    guards_lock();
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        has_guard |=
            guard->forbids_loads && !guard->needs_change && area_meets(&guard->area, address, 1);
    guards_unlock();
    return has_guard;
}

/* A string instruction has moved on from the word by the time of the trap. */
static bool string_has_stored(const uint8_t *code, const struct processor *after,
                              struct watch watch)
{
    enum { WIDE = 0x48, REPEAT = 0xf3, OPERAND_SIZE = 0x66, MOVE = 0xa4, STORE = 0xaa };
    while (*code == WIDE || *code == REPEAT || *code == OPERAND_SIZE)
        code++;
    uint64_t written = after->registers[RDI] - watch.address;
    return (*code & ~1) == STORE ||
           ((*code & ~1) == MOVE && written < after->registers[RSI] - watch.address);
}

/* Instructions cannot be decoded backwards, so this tries each length. A store or a vector
 * instruction has left the general registers as they were, and so still gives its address. */
static struct suspicions look_back(const struct processor *after, struct watch watch)
{
    uint8_t code[2 * LONGEST_INSTRUCTION + 1] = {0};
    const uint8_t *next = code + LONGEST_INSTRUCTION;
    if (machine_read_code(code, after->place - LONGEST_INSTRUCTION, sizeof code - 1) <
        LONGEST_INSTRUCTION)
        return (struct suspicions){true, true, true};
    struct suspicions suspicions = {.is_store = string_has_stored(next - 1, after, watch) ||
                                                string_has_stored(next, after, watch)};
    for (size_t length = 2; length <= LONGEST_INSTRUCTION; length++) {
        struct processor before = *after;
        before.place -= length;
        struct instruction instruction = instruction_decode(next - length, &before);
        if (instruction.length != length || !may_reach(&instruction, watch))
            continue;
        suspicions.is_masked |= instruction.is_masked;
        suspicions.is_store |= instruction.kind == INSTRUCTION_STORE;
        suspicions.begins_outside |= instruction.may_be_vector &&
                                     instruction.address < watch.address &&
                                     !is_guarded(instruction.address);
    }
    return suspicions;
}

/* A string function reads up to four vectors at once, from an aligned place. */
static bool is_near(uint64_t pointer, uint64_t address)
{
    enum { STRIDE = 256 };
    return pointer - address + STRIDE < 2 * (uint64_t)STRIDE;
}

static bool may_be_meant_for_others(const struct processor *after, struct watch watch,
                                    struct suspicions suspicions, bool was_given)
{
    uint64_t first = after->registers[RDI], second = after->registers[RSI];
    uint64_t third = after->registers[RDX];
    /* The dynamic linker has string functions of its own. */
    enum callee callee = callee_at(after->place);
    if (callee != CALLEE_LIBC && callee != CALLEE_LINKER)
        return suspicions.is_masked ||
               (suspicions.begins_outside && watch.sees_loads && !suspicions.is_store);
    void *function = _Unwind_FindEnclosingFunction((void *)after->place);
    /* These two still have their arguments when they make such an access. */
    if (function && function == libc.compare)
        return first != watch.address && second != watch.address;
    /* For a function with one argument, the second is whatever an earlier call has left. */
    bool is_argument =
        first == watch.address || (second == watch.address && !is_near(first, watch.address));
    if (was_given && is_argument && !suspicions.is_masked)
        return false;
    if (suspicions.is_masked)
        return !function || function != libc.set || first >= watch.address + watch.size ||
               first + third <= watch.address;
    return watch.sees_loads && function != libc.move && function != libc.copy &&
           function != libc.set;
}

enum hit hits_examine(const void *context, struct watch watch, bool was_given)
{
    struct processor after = machine_processor(context);
    struct suspicions suspicions = look_back(&after, watch);
    if (may_be_meant_for_others(&after, watch, suspicions, was_given))
        return HIT_UNCLEAR;
    return suspicions.is_store || !watch.sees_loads ? HIT_STORE : HIT_USE;
}
