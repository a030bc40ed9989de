#include "kernel/lower/ordering.h"

#include <string.h>

/* OpenCL C's numbers. */
enum { ORDER_RELAXED = 0, ORDER_ACQUIRE = 2, ORDER_RELEASE = 3, ORDER_STRONGEST = 5 };
static const enum kernel_scope scopes[] = {KERNEL_SCOPE_NONE, KERNEL_SCOPE_WORK_GROUP,
                                           KERNEL_SCOPE_DEVICE, KERNEL_SCOPE_ALL_DEVICES,
                                           KERNEL_SCOPE_SUB_GROUP};

static const unsigned both_ways = KERNEL_READS_ATOMICALLY | KERNEL_WRITES_ATOMICALLY;

static uint64_t constant_or(const struct builtin_call *call, unsigned index, uint64_t otherwise)
{
    LLVMValueRef value = index < call->count ? LLVMGetOperand(call->instruction, index) : NULL;
    return value && LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : otherwise;
}

static void note(struct ir_header *header, unsigned uses, uint64_t order, enum kernel_scope scope)
{
    if (order == ORDER_RELAXED)
        return;
    if (uses & KERNEL_READS_ATOMICALLY && order != ORDER_RELEASE && scope > header->acquires)
        header->acquires = scope;
    if (uses & KERNEL_WRITES_ATOMICALLY && order != ORDER_ACQUIRE && scope > header->releases)
        header->releases = scope;
}

/* The orders, of which a compare-and-swap has two, and then the scope are the last arguments. */
uint8_t ordering_note_call(struct lowering *to, const struct builtin_call *call, unsigned uses)
{
    bool has_order = strstr(call->parameters, "memory_order");
    bool has_scope = strstr(call->parameters, "memory_scope");
    enum kernel_scope scope = KERNEL_SCOPE_DEVICE;
    if (has_scope) {
        uint64_t number = constant_or(call, call->count - 1, UINT64_MAX);
        scope = number < COUNT_OF(scopes) ? scopes[number] : KERNEL_SCOPE_ALL_DEVICES;
    }
    unsigned last = call->count - 1 - has_scope;
    if (has_order)
        note(&to->ir.header, uses, constant_or(call, last, ORDER_STRONGEST), scope);
    if (has_order && strstr(call->name, "cmpxchg"))
        note(&to->ir.header, uses, constant_or(call, last - 1, ORDER_STRONGEST), scope);
    if (!has_order && strstr(call->parameters, "_Atomic"))
        note(&to->ir.header, uses, ORDER_STRONGEST, scope);
    return (uint8_t)scope;
}

bool ordering_note_fence(struct lowering *to, const struct builtin_call *call)
{
    bool is_old = !strcmp(call->name, "mem_fence") || !strcmp(call->name, "read_mem_fence") ||
                  !strcmp(call->name, "write_mem_fence");
    if (is_old)
        note(&to->ir.header, both_ways, ORDER_STRONGEST, KERNEL_SCOPE_WORK_GROUP);
    else if (!strcmp(call->name, "atomic_work_item_fence"))
        ordering_note_call(to, call, both_ways);
    else
        return false;
    to->ir.header.fences |= constant_or(call, 0, IR_FENCES_ALL) & IR_FENCES_ALL;
    return true;
}

/* LLVM's C interface does not give the scope, nor in every release the order. */
void ordering_note_instruction(struct lowering *to, LLVMValueRef instruction)
{
    bool has_order = !LLVMIsAAtomicCmpXchgInst(instruction) && !LLVMIsAFenceInst(instruction);
    if (!has_order || LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic)
        note(&to->ir.header, both_ways, ORDER_STRONGEST, KERNEL_SCOPE_ALL_DEVICES);
}
