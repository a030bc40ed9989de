/* The built-in functions on images. */
#include "kernel/lower/builtins.h"

#include <string.h>

/* How many coordinates name a texel of the call's image. A layer counts as one. */
static uint32_t coordinate_count(const struct builtin_call *call)
{
    uint32_t count = strstr(call->parameters, "image1d")   ? 1
                     : strstr(call->parameters, "image2d") ? 2
                                                           : 3;
    return count + (count < 3 && strstr(call->parameters, "d_array"));
}

static struct lanes lower_query(struct lowering *to, const struct builtin_call *call)
{
    const char *what = call->name + strlen("get_image_");
    LLVMTypeRef type = LLVMTypeOf(call->instruction);
    struct ir_op op = {.code = IR_IMAGE_EXTENT, .width = type_width(to, type)};
    if (!strcmp(what, "height"))
        op.number = 1;
    else if (!strcmp(what, "depth"))
        op.number = 2;
    else if (!strcmp(what, "array_size"))
        op.number = coordinate_count(call) - 1;
    else if (strcmp(what, "width") != 0 && strcmp(what, "dim") != 0)
        return lower_opaque(to, call->instruction, 0, OP(.code = IR_OPAQUE));
    struct lanes lanes = {.count = type_lanes(type)};
    uint32_t image = lower_operand(to, call->instruction, 0).ops[0];
    for (uint32_t lane = 0; lane < lanes.count; lane++, op.number++)
        lanes.ops[lane] = lane < 3 ? EMIT(to, op, image) : emit_constant(to, op.width, 0);
    return lanes;
}

/* Whether it is a constant with CLK_ADDRESS_NONE. */
static bool lacks_addressing(LLVMValueRef sampler)
{
    enum { ADDRESSING = 14 };
    return LLVMIsACallInst(sampler) && LLVMGetNumArgOperands(sampler) == 1 &&
           LLVMIsAConstantInt(LLVMGetOperand(sampler, 0)) &&
           !(LLVMConstIntGetZExtValue(LLVMGetOperand(sampler, 0)) & ADDRESSING);
}

/* A read clamps its layer, and its other coordinates too if it has an addressing mode. */
static void lower_texel(struct lowering *to, const struct builtin_call *call, bool writes)
{
    bool has_sampler = strstr(call->parameters, "ocl_sampler");
    unsigned position = 1U + has_sampler;
    uint32_t bounded = coordinate_count(call) - (!writes && strstr(call->parameters, "d_array"));
    if (has_sampler && !lacks_addressing(LLVMGetOperand(call->instruction, 1)))
        bounded = 0;
    struct lanes coordinates = lower_operand(to, call->instruction, position);
    uint32_t operands[4] = {lower_operand(to, call->instruction, 0).ops[0]};
    for (uint32_t axis = 0; axis < 3; axis++)
        operands[1 + axis] =
            axis < coordinate_count(call) ? lane_at(&coordinates, axis) : emit_constant(to, 32, 0);
    /* Further arguments choose a mip level or a sample. */
    bool is_plain = call->count == position + 1 + writes &&
                    !type_is_float(LLVMTypeOf(LLVMGetOperand(call->instruction, position)));
    struct ir_op op = {.code = IR_TEXEL,
                       .uses = writes ? KERNEL_WRITES : KERNEL_READS,
                       .space = IR_IN_GLOBAL,
                       .number = bounded,
                       .flags = has_sampler || bounded < coordinate_count(call) ? IR_SAMPLED : 0};
    emit_op(to, op, operands, is_plain ? 4 : 1);
}

bool lower_image_call(struct lowering *to, const struct builtin_call *call, struct lanes *result)
{
    if (starts_with(call->name, "get_image_")) {
        *result = lower_query(to, call);
        return true;
    }
    bool writes = starts_with(call->name, "write_image");
    if (!writes && !starts_with(call->name, "read_image"))
        return false;
    lower_texel(to, call, writes);
    *result = lower_opaque(to, call->instruction, call->count,
                           OP(.code = IR_OPAQUE, .traits = IR_LOADED));
    return true;
}
