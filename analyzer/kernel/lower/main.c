/* clrace-lower OUTPUT KERNEL BITCODE...
 * With an empty KERNEL, it writes the kernels' names, each ended by a NUL. */
#include "kernel/lower/emit.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>
#include <unistd.h>

/* Anything stronger hoists a spin loop's load, merges barriers or drops stores. */
static const char passes[] = "globaldce,always-inline,function(sroa,instsimplify,lcssa)";

void lower_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "error: %s\n", alloc_vformat(format, arguments));
    va_end(arguments);
    _exit(1);
}

static LLVMModuleRef link_units(char **paths, int count)
{
    LLVMModuleRef program = NULL;
    for (int i = 0; i < count; i++) {
        LLVMMemoryBufferRef buffer;
        LLVMModuleRef unit;
        char *message;
        if (LLVMCreateMemoryBufferWithContentsOfFile(paths[i], &buffer, &message) ||
            LLVMParseBitcode2(buffer, &unit))
            lower_fail("LLVM cannot read the compiler's output");
        if (!program)
            program = unit;
        else if (LLVMLinkModules2(program, unit))
            lower_fail("its units do not link");
    }
    return program;
}

static bool is_kernel(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) &&
           LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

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

static void flatten(LLVMModuleRef module, LLVMValueRef kernel)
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

static bool write_kernel(LLVMModuleRef module, const char *name, FILE *output)
{
    LLVMValueRef kernel = LLVMGetNamedFunction(module, name);
    if (!kernel || !is_kernel(kernel))
        lower_fail("as clang compiles the program, it has no such kernel");
    flatten(module, kernel);
    static struct lowering to;
    to.layout = LLVMGetModuleDataLayout(module);
    to.ir.header.pointer_width = 8 * LLVMPointerSize(to.layout);
    ARRAY_PUSH(&to.ir.places, (struct ir_place){emit_text(&to, "", 0), 0});
    order_blocks(&to, kernel);
    lower_parameters(&to, kernel);
    lower_body(&to);
    find_control(&to.ir);
    find_targets(&to.ir);
    find_uses(&to.ir);
    find_traits(&to.ir);
    find_locks(&to.ir);
    return ir_write(&to.ir, output);
}

static bool write_names(LLVMModuleRef module, FILE *output)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        size_t size;
        if (is_kernel(function))
            fprintf(output, "%s%c", LLVMGetValueName2(function, &size), '\0');
    }
    return !ferror(output);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        lower_fail("this program is a part of clrace, which runs it");
    LLVMModuleRef module = link_units(argv + 3, argc - 3);
    FILE *output = fopen(argv[1], "w");
    if (!output ||
        !(*argv[2] ? write_kernel(module, argv[2], output) : write_names(module, output)) ||
        fclose(output) != 0)
        lower_fail("cannot write to the temporary folder");
    _exit(0); /* LLVM's destructors take as long as the work */
}
