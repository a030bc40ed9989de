#include "kernel/execute/server/kernels.h"

#include "kernel/execute/native/body.h"
#include "kernel/execute/native/machine_code.h"
#include "kernel/execute/native/prepare.h"
#include "kernel/execute/state/state.h"

#include <stdio.h>

struct served_kernel *kernels_find(const struct execute_request *request)
{
    static ARRAY(struct served_kernel *) kernels;
    if (request->kernel == kernels.count) {
        struct served_kernel *kernel = NEW(struct served_kernel);
        kernel->function = prepare_kernel(request, &kernel->reason);
        ARRAY_PUSH(&kernels, kernel);
    }
    return kernels.items[request->kernel];
}

const struct run_program *kernels_compile(struct served_kernel *kernel, enum execute_pass pass)
{
    static unsigned count;
    struct run_program *program = &kernel->programs[pass];
    if (!kernel->reason && !program->entry) {
        char name[32];
        snprintf(name, sizeof name, "kernel%u", count++);
        double start = run_seconds();
        program->is_careful = pass == EXECUTE_CAREFUL;
        program->is_optimised = pass == EXECUTE_OPTIMISED;
        LLVMModuleRef module =
            body_translate(kernel->function, name, program, &kernel->arena, &kernel->reason);
        if (module)
            kernel->reason = machine_code_load(module, name, program);
        if (pass == EXECUTE_QUICK)
            kernel->compile_seconds = run_seconds() - start;
    }
    return kernel->reason ? NULL : program;
}
