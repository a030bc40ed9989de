#include "kernel/execute/native/machine_code.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

/* The passes that pay for their time; default<O1> takes five times as long. */
static const char passes[] = "function(early-cse,simplifycfg,loop-mssa(licm),early-cse,adce)";

void machine_code_start(void)
{
#if LLVM_VERSION_MAJOR < 17
    LLVMContextSetOpaquePointers(LLVMGetGlobalContext(), true);
#endif
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

/* For any processor of the host's kind, so that results do not depend on which it is. */
static LLVMTargetMachineRef machine_for(bool optimises, char **message)
{
    static LLVMTargetMachineRef machines[2];
    LLVMTargetRef target;
    if (!machines[optimises] && !LLVMGetTargetFromTriple(LLVM_HOST_TRIPLE, &target, message))
        machines[optimises] =
            LLVMCreateTargetMachine(target, LLVM_HOST_TRIPLE, "", "",
                                    optimises ? LLVMCodeGenLevelLess : LLVMCodeGenLevelNone,
                                    LLVMRelocPIC, LLVMCodeModelSmall);
    return machines[optimises];
}

static LLVMErrorRef open_linker(LLVMOrcLLJITRef *linker)
{
    LLVMOrcDefinitionGeneratorRef libraries;
    LLVMErrorRef error = LLVMOrcCreateLLJIT(linker, NULL);
    if (!error)
        error = LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(
            &libraries, LLVMOrcLLJITGetGlobalPrefix(*linker), NULL, NULL);
    if (!error)
        LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(*linker), libraries);
    return error;
}

static LLVMErrorRef link_object(LLVMMemoryBufferRef object, const char *name,
                                struct run_program *program)
{
    static LLVMOrcLLJITRef linker;
    LLVMOrcExecutorAddress address = 0;
    LLVMErrorRef error = linker ? NULL : open_linker(&linker);
    if (!error)
        error = LLVMOrcLLJITAddObjectFile(linker, LLVMOrcLLJITGetMainJITDylib(linker), object);
    if (!error)
        error = LLVMOrcLLJITLookup(linker, &address, name);
    program->entry = (void (*)(struct run_item *))address;
    return error;
}

static const char *compile(LLVMModuleRef module, bool optimises, LLVMMemoryBufferRef *object)
{
    char *message = NULL;
    LLVMTargetMachineRef machine = machine_for(optimises, &message);
    if (!machine)
        return message;
#ifdef CLRACE_INVARIANTS
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        return message;
    LLVMDisposeMessage(message);
#endif
    LLVMSetTarget(module, LLVM_HOST_TRIPLE);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    if (optimises) {
        LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
        LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
        LLVMDisposePassBuilderOptions(options);
        if (error)
            return LLVMGetErrorMessage(error);
    }
    return LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, object)
               ? message
               : NULL;
}

const char *machine_code_load(LLVMModuleRef module, const char *name, struct run_program *program)
{
    LLVMMemoryBufferRef object = NULL;
    const char *reason = compile(module, program->is_optimised, &object);
    LLVMDisposeModule(module);
    if (reason)
        return reason;
    LLVMErrorRef error = link_object(object, name, program);
    return error ? LLVMGetErrorMessage(error) : NULL;
}
