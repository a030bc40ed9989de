/* Turns kernels of LLVM bitcode into struct ir, as kernel/compile/lowered.h describes.
 *
 * It is a program of its own so that LLVM can neither slow the analyzer's start nor crash it. It
 * does one job and exits, so it frees only what it allocates often. */
#include "kernel/compile/lowered.h"
#include "kernel/lower/stages.h"
#include "kernel/lower/values.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARTS = 8 };

typedef ARRAY(const char *) kernel_names;

static LLVMModuleRef link_units(void)
{
    LLVMModuleRef program = NULL;
    for (uint64_t size; fread(&size, sizeof size, 1, stdin) == 1;) {
        char *bytes = alloc_bytes(size);
        LLVMModuleRef unit;
        if (fread(bytes, 1, size, stdin) != size ||
            LLVMParseBitcode2(LLVMCreateMemoryBufferWithMemoryRange(bytes, size, "", false), &unit))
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

static kernel_names list_kernels(LLVMModuleRef module)
{
    kernel_names names = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        size_t size;
        if (is_kernel(function))
            ARRAY_PUSH(&names, alloc_string(LLVMGetValueName2(function, &size)));
    }
    return names;
}

static void drop_all_but(LLVMModuleRef module, const char *const *names, size_t count)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    for (size_t i = 0; i < count; i++)
        if (LLVMGetNamedFunction(module, names[i]))
            LLVMSetLinkage(LLVMGetNamedFunction(module, names[i]), LLVMExternalLinkage);
    LLVMRunPasses(module, "globaldce", NULL, LLVMCreatePassBuilderOptions());
}

/* True in the child. The parent waits for it. */
static bool branch_off(int *wait_status)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    else if (child < 0 || waitpid(child, wait_status, 0) < 0)
        abort();
    return child == 0;
}

/* Lowering uses up the module and may fail or crash, so each kernel has a process of its own. */
static void lower_one(LLVMModuleRef module, const char *name)
{
    int ir = memfd_create("ir", 0), messages = memfd_create("messages", 0), status = 0;
    if (branch_off(&status)) {
        FILE *output = fdopen(ir, "w");
        if (!output || dup2(messages, STDERR_FILENO) < 0 || !write_kernel(module, name, output) ||
            fflush(output) != 0)
            abort();
        _exit(0);
    }
    int result = status ? messages : ir;
    struct lowered_header header = {strlen(name), (uint64_t)lseek(result, 0, SEEK_END), status};
    char *bytes = alloc_bytes(header.size + 1);
    if (pread(result, bytes, header.size, 0) != (ssize_t)header.size)
        abort();
    fwrite(&header, sizeof header, 1, stdout);
    fputs(name, stdout);
    fwrite(bytes, 1, header.size, stdout);
    free(bytes);
    close(ir);
    close(messages);
}

/* By parts, so that no kernel pays for dropping all the others. */
static void lower_all(LLVMModuleRef module, const char *const *names, size_t count)
{
    drop_all_but(module, names, count);
    size_t step = (count + PARTS - 1) / PARTS;
    for (size_t first = 0; first < count; first += step) {
        int status;
        if (step == 1) {
            lower_one(module, names[first]);
        } else if (branch_off(&status)) {
            lower_all(module, names + first, step < count - first ? step : count - first);
            _exit(fflush(stdout) != 0);
        }
    }
}

static void lower_from(LLVMModuleRef module, const kernel_names *all, const char *name,
                       size_t count)
{
    size_t at = 0;
    while (at < all->count && strcmp(all->items[at], name) != 0)
        at++;
    kernel_names chosen = {0};
    ARRAY_PUSH(&chosen, name);
    while (chosen.count < count && chosen.count < all->count && at < all->count)
        ARRAY_PUSH(&chosen, all->items[(at + chosen.count) % all->count]);
    lower_all(module, chosen.items, chosen.count);
}

int main(int argc, char **argv)
{
    LLVMModuleRef module = (argc == 1 || argc == 3) && !isatty(STDIN_FILENO) ? link_units() : NULL;
    if (!module)
        lower_fail("this program is a part of clrace, which runs it");
    kernel_names names = list_kernels(module);
    if (argc == 3)
        lower_from(module, &names, argv[1], strtoul(argv[2], NULL, 10));
    for (size_t i = 0; argc == 1 && i < names.count; i++)
        printf("%s%c", names.items[i], '\0');
    if (fflush(stdout) != 0)
        abort();
    _exit(0); /* LLVM's destructors take as long as the work */
}
