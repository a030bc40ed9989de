/* Atomics of OpenCL 1.1 and 2.0, and fences. */
#include "kernel/execute/builtins/atomics.h"
#include "kernel/execute/calls/call.h"
#include "kernel/execute/memory/sync.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/transfers.h"
#include "kernel/execute/translate/types.h"
#include "kernel/execute/translate/windows.h"

static const struct jit_atomic {
    const char *name;
    enum run_operation operation;
    unsigned count;    /* of the arguments before any order */
    unsigned constant; /* the operand, if it takes none */
    bool has_order;
} atomics[] = {
    {"add", RUN_ADD, 2, 0, false},
    {"sub", RUN_SUBTRACT, 2, 0, false},
    {"inc", RUN_ADD, 1, 1, false},
    {"dec", RUN_SUBTRACT, 1, 1, false},
    {"min", RUN_MINIMUM, 2, 0, false},
    {"max", RUN_MAXIMUM, 2, 0, false},
    {"and", RUN_AND, 2, 0, false},
    {"or", RUN_OR, 2, 0, false},
    {"xor", RUN_XOR, 2, 0, false},
    {"xchg", RUN_REPLACE, 2, 0, false},
    {"cmpxchg", RUN_COMPARE, 3, 0, false},
    {"load", RUN_KEEP, 1, 0, true},
    {"store", RUN_REPLACE, 2, 0, true},
    {"exchange", RUN_REPLACE, 2, 0, true},
    {"compare_exchange_strong", RUN_COMPARE, 3, 0, true},
    {"compare_exchange_weak", RUN_COMPARE, 3, 0, true},
    {"flag_test_and_set", RUN_REPLACE, 1, 1, true},
    {"flag_clear", RUN_REPLACE, 1, 0, true},
};

/* OpenCL 1's atomics have no order. They release only after a fence, but programs rely on what
 * follows them not to be done before. llvm-spirv gives them a relaxed order and any scope. */
static LLVMValueRef manner_of(struct jit *jit, const struct jit_builtin *call,
                              const struct jit_atomic *atomic, bool has_order)
{
    unsigned scope_at = atomic->count + 1 + (atomic->operation == RUN_COMPARE);
    LLVMValueRef order = jit_word(has_order ? ORDER_SEQUENTIAL : ORDER_ACQUIRE);
    LLVMValueRef scope = jit_word(SCOPE_DEVICE);
    if (call->count > atomic->count)
        order = jit_control(jit, call, atomic->count);
    if (jit->is_spirv)
        order = jit_select(jit, jit_is_set(jit, order), order, jit_word(ORDER_ACQUIRE));
    else if (call->count > scope_at)
        scope = jit_control(jit, call, scope_at);
    jit->program->has_memory_model |= has_order && !jit->is_spirv;
    return jit_binary(jit, LLVMOr, order, jit_binary(jit, LLVMShl, scope, jit_word(8)));
}

static struct run_number number_of(struct jit *jit, const struct jit_builtin *call,
                                   const struct jit_atomic *atomic)
{
    if (atomic->count > 1)
        return jit_argument_number(jit, call, atomic->count - 1);
    if (strstr(call->name, "flag_"))
        return (struct run_number){32, false, false};
    return jit_number(jit, LLVMTypeOf(call->instruction), call->is_signed);
}

static struct run_site *atomic_site(struct jit *jit, const struct jit_builtin *call,
                                    const struct jit_atomic *atomic, LLVMValueRef operand)
{
    LLVMValueRef pointer = LLVMGetOperand(call->instruction, 0);
    struct run_number number = number_of(jit, call, atomic);
    struct run_site *site = jit_access_site(
        jit, pointer,
        atomic->operation == RUN_KEEP ? EXECUTE_READS_ATOMICALLY : EXECUTE_WRITES_ATOMICALLY,
        number.bits / 8, 0);
    jit_check_indexes(jit, 0, site->action);
    site->number = number;
    site->operation = atomic->operation;
    site->is_result_used = LLVMGetFirstUse(call->instruction) || site->operation == RUN_KEEP ||
                           site->operation == RUN_COMPARE;
    jit_note_atomic(jit, pointer, site);
    bool always_counts = (site->operation == RUN_ADD || site->operation == RUN_SUBTRACT) &&
                         LLVMIsConstant(operand) && !LLVMIsNull(operand);
    site->polls = site->is_result_used && !always_counts;
    if (site->polls)
        jit_note_polling(jit, pointer);
    return site;
}

/* OpenCL 2.0's compare-and-swap keeps the expected value in memory. */
static struct jit_value report_swap(struct jit *jit, const struct jit_builtin *call,
                                    struct jit_lane expected, struct jit_lane found)
{
    LLVMValueRef failed =
        jit_compare(jit, LLVMIntNE, jit_bits(jit, expected.bits), jit_bits(jit, found.bits));
    LLVMBasicBlockRef after = jit_begin_if(jit, failed);
    jit_write_lanes(jit, jit_plain_transfer(jit_pointer_operand(jit, call->instruction, 1)),
                    jit_scalar(jit, found));
    jit_end_if(jit, after);
    LLVMValueRef swapped = LLVMBuildNot(jit->builder, failed, "");
    return jit_scalar(
        jit, (struct jit_lane){jit_from_bits(jit, swapped, jit_result_lane_type(jit, call)),
                               jit_derived_taint(jit, found.taint, NULL)});
}

static struct jit_value apply(struct jit *jit, const struct jit_builtin *call,
                              const struct jit_atomic *atomic, bool has_order)
{
    struct jit_lane operand = {jit_word(atomic->constant), NULL}, expected = {jit_word(0), NULL};
    if (atomic->count > 1)
        operand = jit_argument(call, atomic->count - 1, 0);
    bool keeps_expected = atomic->operation == RUN_COMPARE && has_order;
    if (atomic->operation == RUN_COMPARE)
        expected = keeps_expected ? operand : jit_argument(call, 1, 0);
    if (keeps_expected)
        jit_read_lanes(jit, jit_plain_transfer(jit_pointer_operand(jit, call->instruction, 1)),
                       (struct jit_value){1, &expected});
    LLVMValueRef manner = manner_of(jit, call, atomic, has_order);
    LLVMValueRef pointer = jit_use(jit, jit_argument(call, 0, 0), EXECUTE_ADDRESSES);
    jit_give_taint(jit, 0, operand.taint);
    const struct run_site *site = atomic_site(jit, call, atomic, operand.bits);
    LLVMValueRef words[] = {jit_to_word(jit, operand.bits), jit_to_word(jit, expected.bits)};
    if (!jit->program->is_careful && !site->is_result_used && site->root != EXECUTE_NONE &&
        LLVMIsAConstantInt(manner) && LLVMConstIntGetZExtValue(manner) >> 8 == SCOPE_DEVICE) {
        LLVMValueRef bytes = jit_touch_quickly(jit, site, pointer);
        JIT_CALL(atomics_apply_quickly, LLVMVoidType(), jit->item, jit_address(site), bytes,
                 words[0]);
        return jit_result(jit, call);
    }
    struct jit_lane old = {JIT_CALL(atomics_apply, LLVMInt64Type(), jit->item, jit_address(site),
                                    pointer, words[0], words[1], manner),
                           NULL};
    old.taint = jit_take_taint(jit, 0);
    struct jit_value result = jit_result(jit, call);
    if (result.count)
        old.bits = jit_from_bits(jit, old.bits,
                                 LLVMTypeOf(keeps_expected ? operand.bits : result.lanes->bits));
    *result.lanes = old;
    return keeps_expected ? report_swap(jit, call, expected, old) : result;
}

static struct jit_value fence(struct jit *jit, const struct jit_builtin *call)
{
    LLVMValueRef flags = jit_control(jit, call, 0);
    bool is_explicit = call->count == 3 && !jit->is_spirv;
    LLVMValueRef order = is_explicit ? jit_control(jit, call, 1) : jit_word(ORDER_BOTH);
    LLVMValueRef scope = is_explicit ? jit_control(jit, call, 2) : jit_word(SCOPE_DEVICE);
    JIT_CALL(sync_fence, LLVMVoidType(), jit->item, flags, order, scope);
    return jit_result(jit, call);
}

struct jit_value jit_atomic_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if (call->count &&
        (!strcmp(name, "mem_fence") || !strcmp(name, "read_mem_fence") ||
         !strcmp(name, "write_mem_fence") || !strcmp(name, "atomic_work_item_fence")))
        return fence(jit, call);
    if (!jit_skip(&name, "atomic_") && !jit_skip(&name, "atom_"))
        return JIT_NOT_MINE;
    if (!strcmp(name, "init") && call->count == 2) {
        jit_write_lanes(jit, jit_plain_transfer(jit_pointer_operand(jit, call->instruction, 0)),
                        call->arguments[1]);
        return jit_result(jit, call);
    }
    bool fetches = jit_skip(&name, "fetch_");
    for (size_t i = 0; i < COUNT_OF(atomics); i++) {
        const char *rest = name;
        if (jit_skip(&rest, atomics[i].name) && (!*rest || !strcmp(rest, "_explicit")) &&
            call->count >= atomics[i].count)
            return apply(jit, call, &atomics[i], fetches || atomics[i].has_order);
    }
    return JIT_NOT_MINE;
}
