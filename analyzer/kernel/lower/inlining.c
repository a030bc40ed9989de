#include "kernel/lower/inlining.h"

#include "kernel/lower/emit.h"
#include "kernel/lower/indexes.h"

#include <llvm-c/Transforms/PassBuilder.h>

void run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, LLVMCreatePassBuilderOptions());
    if (error)
        lower_fail("%s", LLVMGetErrorMessage(error));
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void inline_calls(LLVMModuleRef module, LLVMValueRef kernel)
{
    const LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    LLVMAttributeRef always =
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), attribute_kind("alwaysinline"), 0);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function))
            continue;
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
    run_passes(module, "globaldce");
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        indexes_protect(function);
    run_passes(module, "always-inline");
}
