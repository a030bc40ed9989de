/* Makes a kernel one function in SSA form. */
#include "kernel/lower/stages.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Anything stronger hoists a spin loop's load, merges barriers or drops stores. */
static const char passes[] = "globaldce,always-inline,function(sroa,instsimplify,lcssa)";

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

/* C11's compare-and-swap keeps the expected value in memory. As OpenCL 1's, it is an SSA value. */
static void rewrite_exchange(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef object = LLVMGetOperand(call, 0), desired = LLVMGetOperand(call, 2);
    unsigned long long bits =
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), LLVMTypeOf(desired));
    LLVMTypeRef word = LLVMIntType((unsigned)bits);
    LLVMTypeRef type =
        LLVMFunctionType(word, (LLVMTypeRef[]){LLVMTypeOf(object), word, word}, 3, false);
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef slot = LLVMGetOperand(call, 1);
    slot = LLVMBuildPointerCast(
        builder, slot, LLVMPointerType(word, LLVMGetPointerAddressSpace(LLVMTypeOf(slot))), "");
    LLVMValueRef expected = LLVMBuildLoad2(builder, word, slot, "");
    LLVMValueRef arguments[] = {object, expected, LLVMBuildBitCast(builder, desired, word, "")};
    LLVMValueRef found = LLVMBuildCall2(
        builder, type, LLVMAddFunction(module, "_Z14atomic_cmpxchg", type), arguments, 3, "");
    LLVMBuildStore(builder, found, slot);
    LLVMValueRef swapped = LLVMBuildICmp(builder, LLVMIntEQ, found, expected, "");
    LLVMReplaceAllUsesWith(call, LLVMBuildZExtOrBitCast(builder, swapped, LLVMTypeOf(call), ""));
    LLVMInstructionEraseFromParent(call);
}

static void rewrite_exchanges(LLVMModuleRef module, LLVMValueRef function)
{
    size_t size;
    const char *name = LLVMGetValueName2(function, &size);
    if (!starts_with(name, "_Z") || !strstr(name, "atomic_compare_exchange_") ||
        LLVMCountParams(function) < 3)
        return;
    LLVMBuilderRef builder = LLVMCreateBuilder();
    for (LLVMUseRef use = LLVMGetFirstUse(function), next; use; use = next) {
        next = LLVMGetNextUse(use);
        if (LLVMIsACallInst(LLVMGetUser(use)))
            rewrite_exchange(module, builder, LLVMGetUser(use));
    }
    LLVMDisposeBuilder(builder);
}

void flatten(LLVMModuleRef module, LLVMValueRef kernel)
{
    const LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    LLVMAttributeRef always =
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), attribute_kind("alwaysinline"), 0);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function)) {
            rewrite_exchanges(module, function);
            continue;
        }
        LLVMRemoveEnumAttributeAtIndex(function, whole, attribute_kind("optnone"));
        LLVMRemoveEnumAttributeAtIndex(function, whole, attribute_kind("noinline"));
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
            if (LLVMIsACallInst(LLVMGetUser(use)))
                LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), whole,
                                                attribute_kind("noinline"));
        LLVMSetLinkage(function, function == kernel ? LLVMExternalLinkage : LLVMInternalLinkage);
        if (function != kernel)
            LLVMAddAttributeAtIndex(function, whole, always);
    }
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, LLVMCreatePassBuilderOptions());
    if (error)
        lower_fail("%s", LLVMGetErrorMessage(error));
}
