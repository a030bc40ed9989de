/* Dot products of four bytes, in a vector or packed into a word. */
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"

enum { BYTES = 4, SUM_BITS = 32 };

static struct jit_lane byte_of(struct jit *jit, struct jit_value value, unsigned index,
                               bool is_signed)
{
    struct jit_lane lane = value.lanes[value.count == BYTES ? index : 0];
    if (value.count != BYTES)
        lane.bits = jit_binary(jit, LLVMLShr, lane.bits, jit_like(lane.bits, 8 * index));
    lane.bits = jit_resize(jit, jit_resize(jit, lane.bits, 8, false), SUM_BITS, is_signed);
    return lane;
}

struct jit_value jit_dot_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if (!jit_skip(&name, "dot"))
        return JIT_NOT_MINE;
    bool saturates = jit_skip(&name, "_acc_sat"), is_packed = jit_skip(&name, "_4x8packed_");
    if (call->count != 2U + saturates || jit_argument_number(jit, call, 0).is_real ||
        (is_packed ? strlen(name) < 2 : *name || call->arguments->count != BYTES))
        return JIT_NOT_MINE;
    /* The mangling of a second vector of the first's type does not repeat it. */
    bool is_signed[] = {is_packed ? name[0] == 's' : call->is_signed,
                        is_packed
                            ? name[1] == 's'
                            : !strstr(call->mangling, "cDv4_h") && strstr(call->mangling, "Dv4_c")};
    struct jit_lane sum = {LLVMConstNull(LLVMIntType(SUM_BITS)), NULL};
    for (unsigned i = 0; i < BYTES; i++) {
        struct jit_lane a = byte_of(jit, call->arguments[0], i, is_signed[0]);
        struct jit_lane b = byte_of(jit, call->arguments[1], i, is_signed[1]);
        sum.bits = jit_binary(jit, LLVMAdd, sum.bits, jit_binary(jit, LLVMMul, a.bits, b.bits));
        sum.taint = jit_derived_taint(jit, sum.taint, jit_worse_taint(jit, a.taint, b.taint));
    }
    if (saturates) {
        struct jit_lane start = jit_argument(call, 2, 0);
        sum.bits =
            jit_intrinsic(jit, is_signed[0] || is_signed[1] ? "llvm.sadd.sat" : "llvm.uadd.sat",
                          (LLVMValueRef[]){sum.bits, start.bits}, 2);
        sum.taint = jit_derived_taint(jit, sum.taint, start.taint);
    }
    return jit_scalar(jit, sum);
}
