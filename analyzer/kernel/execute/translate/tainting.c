#include "kernel/execute/translate/tainting.h"

#include "kernel/execute/memory/taints.h"
#include "kernel/execute/translate/emit.h"

LLVMValueRef jit_taint(run_taint taint)
{
    return LLVMConstInt(LLVMInt16Type(), taint, false);
}

LLVMValueRef jit_taint_or_zero(LLVMValueRef taint)
{
    return taint ? taint : jit_taint(0);
}

LLVMValueRef jit_worse_taint(struct jit *jit, LLVMValueRef a, LLVMValueRef b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return jit_select(jit, jit_compare(jit, LLVMIntUGT, a, b), a, b);
}

LLVMValueRef jit_milder_taint(struct jit *jit, LLVMValueRef a, LLVMValueRef b)
{
    if (a == b)
        return a;
    /* Inexactness is never masked. */
    LLVMValueRef worse = jit_worse_taint(jit, a, b);
    LLVMValueRef milder = a && b ? jit_select(jit, jit_compare(jit, LLVMIntULT, a, b), a, b) : NULL;
    if (!jit->program->is_careful)
        return milder;
    return jit_select(jit, jit_compare(jit, LLVMIntEQ, worse, jit_taint(TAINT_INEXACT)), worse,
                      jit_taint_or_zero(milder));
}

static bool is_derived(LLVMValueRef taint)
{
    return !taint || (LLVMIsAInstruction(taint) && LLVMGetInstructionOpcode(taint) == LLVMAnd);
}

LLVMValueRef jit_derived_taint(struct jit *jit, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef taint = jit_worse_taint(jit, a, b);
    if (is_derived(taint) || !jit->program->is_careful)
        return taint;
    return jit_binary(jit, LLVMAnd, taint, jit_taint((run_taint)~TAINT_COPIED));
}

LLVMValueRef jit_inexact_taint(struct jit *jit, LLVMValueRef taint)
{
    ARRAY_PUSH(&jit->inexact_values, jit->instruction);
    return jit_derived_taint(jit, taint,
                             jit->program->is_careful ? jit_taint(TAINT_INEXACT) : NULL);
}

struct jit_lane jit_choose_lane(struct jit *jit, struct jit_lane condition, struct jit_lane a,
                                struct jit_lane b)
{
    LLVMValueRef taint = NULL;
    if (a.taint || b.taint)
        taint =
            jit_select(jit, condition.bits, jit_taint_or_zero(a.taint), jit_taint_or_zero(b.taint));
    return (struct jit_lane){
        jit_select(jit, condition.bits, a.bits, b.bits),
        jit_worse_taint(jit, taint, jit_derived_taint(jit, condition.taint, NULL))};
}

LLVMValueRef jit_use(struct jit *jit, struct jit_lane lane, enum execute_action action)
{
    if (lane.taint && jit->program->is_careful)
        JIT_CALL(taints_use, LLVMVoidType(), jit->item, jit_address(jit_site(jit, action)),
                 jit_to_word(jit, lane.taint));
    else if (lane.taint)
        jit_suspect_if(jit, jit_is_set(jit, lane.taint));
    return lane.bits;
}

void jit_give_taint(struct jit *jit, unsigned index, LLVMValueRef taint)
{
    if (jit->program->is_careful)
        jit_store(jit, jit_taint_or_zero(taint), JIT_ITEM(taints) + index * sizeof(run_taint));
    else if (taint)
        jit_suspect_if(jit, jit_is_set(jit, taint));
}

LLVMValueRef jit_take_taint(struct jit *jit, unsigned index)
{
    if (!jit->program->is_careful)
        return NULL;
    return jit_load(jit, LLVMInt16Type(), JIT_ITEM(taints) + index * sizeof(run_taint));
}
