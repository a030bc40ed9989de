/* clrace-lower OUTPUT KERNEL BITCODE...
 * Turns one kernel of LLVM bitcode into struct ir. With an empty KERNEL, it writes the kernels'
 * names, each ended by a NUL.
 *
 * It is a program of its own so that LLVM can neither slow the analyzer's start nor crash it. It
 * does one job and exits, so it frees only what it allocates often. */
#include "kernel/lower/stages.h"
#include "kernel/lower/values.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <unistd.h>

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
    find_unset_uses(&to.ir);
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
