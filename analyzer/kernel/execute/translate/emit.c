#include "kernel/execute/translate/emit.h"

#include "kernel/execute/memory/quick.h"

enum { MAX_HOOK_ARGUMENTS = 8 };

LLVMTypeRef jit_pointer_type(void)
{
    return LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0);
}

LLVMValueRef jit_word(uint64_t value)
{
    return LLVMConstInt(LLVMInt64Type(), value, false);
}

LLVMValueRef jit_like(LLVMValueRef like, uint64_t value)
{
    unsigned bits = jit_width(LLVMTypeOf(like));
    return LLVMConstInt(LLVMTypeOf(like), bits < 64 ? value % (UINT64_C(1) << bits) : value, false);
}

LLVMValueRef jit_address(const void *address)
{
    return LLVMConstIntToPtr(jit_word((uintptr_t)address), jit_pointer_type());
}

LLVMValueRef jit_binary(struct jit *jit, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(jit->builder, opcode, a, b, "");
}

LLVMValueRef jit_compare(struct jit *jit, LLVMIntPredicate predicate, LLVMValueRef a,
                         LLVMValueRef b)
{
    return LLVMBuildICmp(jit->builder, predicate, a, b, "");
}

LLVMValueRef jit_is_set(struct jit *jit, LLVMValueRef value)
{
    return jit_compare(jit, LLVMIntNE, value, jit_like(value, 0));
}

LLVMValueRef jit_select(struct jit *jit, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b)
{
    if (a == b || LLVMIsAConstantInt(condition))
        return a == b || LLVMConstIntGetZExtValue(condition) ? a : b;
    return LLVMBuildSelect(jit->builder, condition, a, b, "");
}

LLVMValueRef jit_resize(struct jit *jit, LLVMValueRef value, unsigned bits, bool is_signed)
{
    return LLVMBuildIntCast2(jit->builder, value, LLVMIntType(bits), is_signed, "");
}

unsigned jit_width(LLVMTypeRef lane_type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(lane_type);
    return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(lane_type)
           : kind == LLVMFloatTypeKind ? 32
                                       : 64;
}

LLVMValueRef jit_bits(struct jit *jit, LLVMValueRef lane)
{
    return LLVMBuildBitCast(jit->builder, lane, LLVMIntType(jit_width(LLVMTypeOf(lane))), "");
}

LLVMValueRef jit_to_word(struct jit *jit, LLVMValueRef lane)
{
    return jit_resize(jit, jit_bits(jit, lane), 64, false);
}

LLVMValueRef jit_from_bits(struct jit *jit, LLVMValueRef bits, LLVMTypeRef lane_type)
{
    return LLVMBuildBitCast(jit->builder, jit_resize(jit, bits, jit_width(lane_type), false),
                            lane_type, "");
}

LLVMValueRef jit_open_real(struct jit *jit, LLVMValueRef lane)
{
    if (LLVMTypeOf(lane) != LLVMInt16Type())
        return lane;
    return JIT_CALL(numbers_from_half, LLVMDoubleType(), jit_to_word(jit, lane));
}

LLVMValueRef jit_close_real(struct jit *jit, LLVMValueRef real, LLVMTypeRef lane_type)
{
    if (lane_type != LLVMInt16Type())
        return LLVMBuildFPCast(jit->builder, real, lane_type, "");
    return jit_from_bits(jit, JIT_CALL(numbers_to_half, LLVMInt64Type(), jit_to_double(jit, real)),
                         lane_type);
}

LLVMValueRef jit_to_double(struct jit *jit, LLVMValueRef lane)
{
    return LLVMBuildFPCast(jit->builder, jit_open_real(jit, lane), LLVMDoubleType(), "");
}

LLVMValueRef jit_offset(struct jit *jit, LLVMValueRef base, uint64_t bytes)
{
    return bytes ? LLVMBuildGEP2(jit->builder, LLVMInt8Type(), base,
                                 (LLVMValueRef[]){jit_word(bytes)}, 1, "")
                 : base;
}

LLVMValueRef jit_load(struct jit *jit, LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef load = LLVMBuildLoad2(jit->builder, type, jit_offset(jit, base, offset), "");
    LLVMSetAlignment(load, 1);
    return load;
}

LLVMValueRef jit_load_fixed(struct jit *jit, LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef load = jit_load(jit, type, base, offset);
    LLVMSetMetadata(load, LLVMGetMDKindID("invariant.load", strlen("invariant.load")),
                    LLVMMDNode(NULL, 0));
    return load;
}

void jit_store(struct jit *jit, LLVMValueRef value, LLVMValueRef base, uint64_t offset)
{
    LLVMSetAlignment(LLVMBuildStore(jit->builder, value, jit_offset(jit, base, offset)), 1);
}

LLVMValueRef jit_call(struct jit *jit, void (*function)(void), LLVMTypeRef result,
                      LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef callee = LLVMConstIntToPtr(jit_word((uintptr_t)function), jit_pointer_type());
    return jit_call_through(jit, callee, result, arguments, count);
}

LLVMValueRef jit_call_through(struct jit *jit, LLVMValueRef callee, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[MAX_HOOK_ARGUMENTS];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return LLVMBuildCall2(jit->builder, LLVMFunctionType(result, types, count, false), callee,
                          arguments, count, "");
}

LLVMValueRef jit_intrinsic(struct jit *jit, const char *name, LLVMValueRef *arguments,
                           unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(*arguments);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        jit->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(jit->builder, LLVMGlobalGetValueType(callee), callee, arguments, count,
                          "");
}

LLVMBasicBlockRef jit_begin_if(struct jit *jit, LLVMValueRef condition)
{
    LLVMBasicBlockRef then = LLVMAppendBasicBlock(jit->function, "");
    LLVMBasicBlockRef after = LLVMAppendBasicBlock(jit->function, "");
    LLVMMoveBasicBlockAfter(after, LLVMGetInsertBlock(jit->builder));
    LLVMBuildCondBr(jit->builder, condition, then, after);
    LLVMPositionBuilderAtEnd(jit->builder, then);
    return after;
}

void jit_end_if(struct jit *jit, LLVMBasicBlockRef after)
{
    LLVMBuildBr(jit->builder, after);
    LLVMPositionBuilderAtEnd(jit->builder, after);
}

void jit_suspect_if(struct jit *jit, LLVMValueRef condition)
{
    if (LLVMIsAConstantInt(condition) && !LLVMConstIntGetZExtValue(condition))
        return;
    LLVMBasicBlockRef here = LLVMGetInsertBlock(jit->builder);
    if (!jit->suspect) {
        jit->suspect = LLVMAppendBasicBlock(jit->function, "");
        LLVMPositionBuilderAtEnd(jit->builder, jit->suspect);
        JIT_CALL(quick_suspect, LLVMVoidType(), jit->item);
        LLVMBuildUnreachable(jit->builder);
        LLVMPositionBuilderAtEnd(jit->builder, here);
    }
    LLVMBasicBlockRef after = LLVMAppendBasicBlock(jit->function, "");
    LLVMMoveBasicBlockAfter(after, here);
    LLVMBuildCondBr(jit->builder, condition, jit->suspect, after);
    LLVMPositionBuilderAtEnd(jit->builder, after);
}
