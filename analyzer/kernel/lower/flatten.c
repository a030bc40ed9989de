/* Makes a kernel one function in SSA form, and keeps LLVM from tidying away what it does. */
#include "kernel/lower/inlining.h"
#include "kernel/lower/stages.h"

#include <string.h>

enum { MAX_MARKED_MEMBERS = 256 };

typedef ARRAY(LLVMValueRef) instructions;

static instructions list_instructions(LLVMValueRef kernel, LLVMOpcode opcode)
{
    instructions list = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(kernel); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (LLVMGetInstructionOpcode(at) == opcode)
                ARRAY_PUSH(&list, at);
    return list;
}

static LLVMValueRef build_call(LLVMModuleRef module, LLVMBuilderRef builder, const char *name,
                               LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *types = alloc_zeroed(count, sizeof(LLVMTypeRef));
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    free(types);
    return LLVMBuildCall2(builder, type, LLVMAddFunction(module, name, type), arguments, count, "");
}

/* False if the budget of members runs out. */
static bool store_unset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMTypeRef type, int *budget)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind) {
        LLVMBuildStore(builder, LLVMBuildFreeze(builder, LLVMGetPoison(type), ""), pointer);
        return true;
    }
    bool is_array = kind == LLVMArrayTypeKind;
    unsigned count = is_array ? LLVMGetArrayLength(type) : LLVMCountStructElementTypes(type);
    if (count > MAX_MARKED_MEMBERS || (*budget -= (int)count) < 0)
        return false;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef path[] = {LLVMConstInt(LLVMInt32Type(), 0, false),
                               LLVMConstInt(LLVMInt32Type(), i, false)};
        if (!store_unset(builder, LLVMBuildInBoundsGEP2(builder, type, pointer, path, 2, ""),
                         is_array ? LLVMGetElementType(type) : LLVMStructGetTypeAtIndex(type, i),
                         budget))
            return false;
    }
    return true;
}

/* LLVM takes a variable without a value to have whichever suits it. A frozen poison, which becomes
 * IR_UNSET, it leaves alone. */
static void mark_unset_variables(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef kernel)
{
    instructions variables = list_instructions(kernel, LLVMAlloca);
    ARRAY_FOREACH (variable, &variables) {
        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(*variable));
        if (!store_unset(builder, *variable, LLVMGetAllocatedType(*variable),
                         &(int){MAX_MARKED_MEMBERS}))
            build_call(module, builder, KEEP_IN_MEMORY, LLVMVoidType(), variable, 1);
    }
    ARRAY_FREE(&variables);
}

static LLVMValueRef object_of(LLVMValueRef pointer)
{
    while (LLVMIsABitCastInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
           LLVMIsAGetElementPtrInst(pointer) || LLVMIsAConstantExpr(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

/* C11's compare-and-swap keeps the expected value in memory. As OpenCL 1's, it is an SSA value. On
 * success nothing is stored, which only other work-items can tell from storing the same again. */
static void rewrite_exchange(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef call,
                             const char *symbol)
{
    LLVMValueRef arguments[6];
    unsigned count = LLVMGetNumArgOperands(call);
    if (count < 3 || count > COUNT_OF(arguments))
        return;
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    LLVMTypeRef word = LLVMIntType(
        (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), LLVMTypeOf(arguments[2])));
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef slot = LLVMBuildPointerCast(
        builder, arguments[1],
        LLVMPointerType(word, LLVMGetPointerAddressSpace(LLVMTypeOf(arguments[1]))), "");
    arguments[1] = LLVMBuildLoad2(builder, word, slot, "");
    arguments[2] = LLVMBuildBitCast(builder, arguments[2], word, "");
    char *name = alloc_format("_Z14atomic_cmpxchg%s", symbol);
    LLVMValueRef found = build_call(module, builder, name, word, arguments, count);
    free(name);
    if (LLVMIsAAllocaInst(object_of(slot)))
        LLVMBuildStore(builder, found, slot);
    else
        build_call(module, builder, STORE_ON_FAILURE, LLVMVoidType(), (LLVMValueRef[]){slot, found},
                   2);
    LLVMValueRef swapped = LLVMBuildICmp(builder, LLVMIntEQ, found, arguments[1], "");
    LLVMReplaceAllUsesWith(call, LLVMBuildZExtOrBitCast(builder, swapped, LLVMTypeOf(call), ""));
    LLVMInstructionEraseFromParent(call);
}

static bool rewrite_exchanges(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef kernel)
{
    instructions calls = list_instructions(kernel, LLVMCall);
    bool has_any = false;
    ARRAY_FOREACH (call, &calls) {
        size_t size;
        const char *symbol = LLVMGetValueName2(LLVMGetCalledValue(*call), &size);
        if (starts_with(symbol, "_Z") && strstr(symbol, "atomic_compare_exchange_")) {
            rewrite_exchange(module, builder, *call, symbol);
            has_any = true;
        }
    }
    ARRAY_FREE(&calls);
    return has_any;
}

/* A load is a read even if nothing uses its value, and LLVM keeps a volatile one. */
static void simplify_keeping_loads(LLVMModuleRef module, LLVMValueRef kernel)
{
    instructions loads = list_instructions(kernel, LLVMLoad), kept = {0};
    ARRAY_FOREACH (load, &loads) {
        LLVMValueRef object = object_of(LLVMGetOperand(*load, 0));
        if (LLVMGetVolatile(*load) || LLVMIsAAllocaInst(object) ||
            (LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object)))
            continue;
        LLVMSetVolatile(*load, true);
        ARRAY_PUSH(&kept, *load);
    }
    run_passes(module, "function(instsimplify,lcssa)");
    ARRAY_FOREACH (load, &kept)
        LLVMSetVolatile(*load, false);
    ARRAY_FREE(&loads);
    ARRAY_FREE(&kept);
}

/* Any stronger pass hoists a spin loop's load, merges barriers or drops stores. */
void flatten(LLVMModuleRef module, LLVMValueRef kernel)
{
    LLVMBuilderRef builder = LLVMCreateBuilder();
    inline_calls(module, kernel);
    share_variables(kernel);
    mark_unset_variables(module, builder, kernel);
    run_passes(module, "function(sroa)");
    if (rewrite_exchanges(module, builder, kernel))
        run_passes(module, "function(sroa)");
    simplify_keeping_loads(module, kernel);
    LLVMDisposeBuilder(builder);
}
