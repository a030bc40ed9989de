#include "kernel/execute/native/prepare.h"

#include "kernel/lower/inlining.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

#define UNSET "unset."

static LLVMModuleRef link_modules(const struct execute_request *request)
{
    LLVMModuleRef program = NULL;
    for (size_t i = 0; i < request->module_count; i++) {
        LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
            request->modules[i].bitcode, request->modules[i].size, "", false);
        LLVMModuleRef unit;
        bool has_failed =
            LLVMParseBitcode2(buffer, &unit) || (program && LLVMLinkModules2(program, unit));
        LLVMDisposeMemoryBuffer(buffer);
        if (has_failed)
            return NULL;
        program = program ? program : unit;
    }
    return program;
}

/* Otherwise LLVM would give a variable without a value whichever suits it. */
static void mark_unset_variables(LLVMValueRef kernel)
{
    LLVMBuilderRef builder = LLVMCreateBuilder();
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)); at;
         at = LLVMGetNextInstruction(at)) {
        if (!LLVMIsAAllocaInst(at))
            continue;
        LLVMTypeRef type = LLVMGetAllocatedType(at);
        const char *variable = LLVMGetValueName2(at, &(size_t){0});
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind ||
            LLVMGetTypeKind(type) == LLVMArrayTypeKind || strstr(variable, ".addr"))
            continue;
        char *name = alloc_format(UNSET "%s.", variable);
        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(at));
        LLVMBuildStore(builder, LLVMBuildFreeze(builder, LLVMGetPoison(type), name), at);
        free(name);
    }
    LLVMDisposeBuilder(builder);
}

const char *prepare_unset_variable(LLVMValueRef value)
{
    const char *name = LLVMIsAFreezeInst(value) ? LLVMGetValueName2(value, &(size_t){0}) : "";
    return strncmp(name, UNSET, strlen(UNSET)) ? NULL : name + strlen(UNSET);
}

/* Anything stronger than mem2reg drops an access out of bounds, or a load that nothing uses. */
LLVMValueRef prepare_kernel(const struct execute_request *request, const char **reason)
{
    LLVMModuleRef module = link_modules(request);
    LLVMValueRef kernel = module ? LLVMGetNamedFunction(module, request->function) : NULL;
    if (!kernel || LLVMIsDeclaration(kernel)) {
        *reason = "LLVM does not find it in the program";
    } else if (LLVMPointerSize(LLVMGetModuleDataLayout(module)) != sizeof(uint64_t)) {
        *reason = "it is for a device with 32-bit addresses";
    } else {
        inline_calls(module, kernel);
        mark_unset_variables(kernel);
        run_passes(module, "function(mem2reg)");
        return kernel;
    }
    if (module)
        LLVMDisposeModule(module);
    return NULL;
}
