/* Functions of a ballot, which has a bit for each item of a sub-group. None needs a meeting. */
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"

enum { WORD_BITS = 32, WIDE_BITS = 256 }; /* a ballot has four words, and a shift may pass them */

/* The bits of the items before this one. */
static LLVMValueRef below(struct jit *jit, LLVMValueRef item)
{
    LLVMValueRef count = jit_resize(jit, jit_resize(jit, item, 8, false), WIDE_BITS, false);
    return jit_binary(jit, LLVMSub, jit_binary(jit, LLVMShl, jit_like(count, 1), count),
                      jit_like(count, 1));
}

static LLVMValueRef up_to(struct jit *jit, LLVMValueRef item)
{
    return below(jit, jit_binary(jit, LLVMAdd, item, jit_word(1)));
}

static LLVMValueRef only(struct jit *jit, LLVMValueRef item)
{
    return jit_binary(jit, LLVMXor, up_to(jit, item), below(jit, item));
}

/* The items that a function looks at, or NULL if there is no such function. */
static LLVMValueRef mask_for(struct jit *jit, const struct jit_builtin *call, const char *name)
{
    LLVMValueRef own = jit_sub_group_local_id(jit), all = below(jit, jit_own_sub_group_size(jit));
    if (!strcmp(name, "ballot_bit_extract") && call->count == 2)
        return only(jit, jit_control(jit, call, 1));
    if (!strcmp(name, "eq_mask") || !strcmp(name, "inverse_ballot"))
        return only(jit, own);
    if (!strcmp(name, "lt_mask") || !strcmp(name, "ballot_exclusive_scan"))
        return below(jit, own);
    if (!strcmp(name, "le_mask") || !strcmp(name, "ballot_inclusive_scan"))
        return up_to(jit, own);
    if (!strcmp(name, "ge_mask") || !strcmp(name, "gt_mask"))
        return jit_binary(jit, LLVMXor, all, (name[1] == 'e' ? below : up_to)(jit, own));
    return !strcmp(name, "ballot_bit_count") || jit_skip(&name, "ballot_find_") ? all : NULL;
}

static struct jit_value take_apart(struct jit *jit, const struct jit_builtin *call,
                                   LLVMValueRef bits)
{
    struct jit_value words = jit_result(jit, call);
    for (unsigned i = 0; i < words.count; i++)
        words.lanes[i].bits = jit_resize(
            jit, jit_binary(jit, LLVMLShr, bits, jit_like(bits, WORD_BITS * i)), WORD_BITS, false);
    return words;
}

static struct jit_value examine(struct jit *jit, const struct jit_builtin *call, LLVMValueRef mask)
{
    struct jit_lane sum = {jit_like(mask, 0), NULL};
    for (unsigned i = 0; i < call->arguments->count; i++) {
        struct jit_lane word = jit_argument(call, 0, i);
        LLVMValueRef wide = jit_resize(jit, word.bits, WIDE_BITS, false);
        wide = jit_binary(jit, LLVMShl, wide, jit_like(wide, WORD_BITS * i));
        sum.bits = jit_binary(jit, LLVMOr, sum.bits, wide);
    }
    sum.taint = jit_derived_taint(jit, jit_argument(call, 0, 0).taint, NULL);
    LLVMValueRef operands[] = {jit_binary(jit, LLVMAnd, sum.bits, mask),
                               LLVMConstNull(LLVMInt1Type())};
    if (strstr(call->name, "_msb"))
        sum.bits = jit_binary(jit, LLVMSub, jit_like(mask, WIDE_BITS - 1),
                              jit_intrinsic(jit, "llvm.ctlz", operands, 2));
    else if (strstr(call->name, "_lsb"))
        sum.bits = jit_intrinsic(jit, "llvm.cttz", operands, 2);
    else
        sum.bits = jit_intrinsic(jit, "llvm.ctpop", operands, 1);
    sum.bits = jit_from_bits(jit, sum.bits, jit_result_lane_type(jit, call));
    return jit_scalar(jit, sum);
}

struct jit_value jit_ballot_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    bool is_query = jit_skip(&name, "get_");
    if (!jit_skip(&name, "sub_group_") || is_query != !call->count)
        return JIT_NOT_MINE;
    LLVMValueRef mask = mask_for(jit, call, name);
    return !mask ? JIT_NOT_MINE : is_query ? take_apart(jit, call, mask) : examine(jit, call, mask);
}
