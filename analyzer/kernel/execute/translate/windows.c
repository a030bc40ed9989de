#include "kernel/execute/translate/windows.h"

#include "kernel/execute/memory/quick.h"
#include "kernel/execute/translate/emit.h"

static LLVMValueRef private_at(struct jit *jit, size_t field, LLVMTypeRef element,
                               LLVMValueRef index)
{
    LLVMValueRef base = jit_load_fixed(jit, jit_pointer_type(), jit->item, field);
    return LLVMBuildGEP2(jit->builder, element, base, &index, 1, "");
}

/* Kernels keep their innermost sums in private arrays, where a hook would cost most of the time. */
static LLVMValueRef touch_private(struct jit *jit, const struct run_site *site,
                                  const struct run_root *root, LLVMValueRef pointer)
{
    LLVMValueRef offset = jit_binary(jit, LLVMSub, pointer, jit_word(run_root_address(site->root)));
    jit_suspect_if(jit, jit_compare(jit, LLVMIntUGT, offset, jit_word(root->size - site->size)));
    offset = jit_binary(jit, LLVMAdd, offset, jit_word(root->private_start));
    LLVMValueRef taints =
        private_at(jit, offsetof(struct run_item, private_taints), LLVMInt16Type(), offset);
    LLVMValueRef any = jit_word(0);
    for (uint64_t at = 0, end = site->size * sizeof(run_taint); at < end; at += sizeof(uint64_t)) {
        LLVMTypeRef word =
            LLVMIntType(8 * (unsigned)(end - at < sizeof(uint64_t) ? end - at : sizeof(uint64_t)));
        if (site->action == EXECUTE_WRITES)
            jit_store(jit, LLVMConstNull(word), taints, at);
        else
            any = jit_binary(jit, LLVMOr, jit_to_word(jit, jit_load(jit, word, taints, at)), any);
    }
    jit_suspect_if(jit, jit_is_set(jit, any));
    return private_at(jit, offsetof(struct run_item, private_data), LLVMInt8Type(), offset);
}

LLVMValueRef jit_touch_quickly(struct jit *jit, const struct run_site *site, LLVMValueRef pointer)
{
    const struct run_root *root =
        site->root == EXECUTE_NONE ? NULL : &jit->program->roots.items[site->root];
    if (jit->program->is_optimised && root && root->space == EXECUTE_PRIVATE &&
        root->size >= site->size && !run_action_is_atomic(site->action))
        return touch_private(jit, site, root, pointer);
    LLVMValueRef window =
        root ? jit_offset(jit, jit_load_fixed(jit, jit_pointer_type(), JIT_ITEM(windows)),
                          site->root * sizeof(struct quick_window))
             : JIT_CALL(quick_find, jit_pointer_type(), jit->item, pointer);
    LLVMValueRef hook =
        jit_load(jit, jit_pointer_type(), window,
                 offsetof(struct quick_window, hooks) + site->action * sizeof(quick_hook *));
    LLVMValueRef arguments[] = {jit->item, window, pointer, jit_word(site->size)};
    return jit_call_through(jit, hook, jit_pointer_type(), arguments, COUNT_OF(arguments));
}
