#include "kernel/kernel.h"

#include "base/alloc.h"

struct kernel_program {
    char unused;
};

struct kernel_code {
    struct kernel_summary summary;
};

struct kernel_analyzer {
    struct kernel_program program;
    struct kernel_code code;
};

struct kernel_analyzer *kernel_analyzer_new(const struct kernel_options *options)
{
    (void)options;
    struct kernel_analyzer *analyzer = NEW(struct kernel_analyzer);
    analyzer->code.summary.obstacle = "this clrace was built without LLVM";
    analyzer->code.summary.remedy = "install llvm-dev and clang (15 to 19), and build clrace again";
    return analyzer;
}

void kernel_analyzer_free(struct kernel_analyzer *analyzer)
{
    free(analyzer);
}

struct kernel_program *kernel_program_create(struct kernel_analyzer *analyzer,
                                             const struct trace_program *record)
{
    (void)record;
    return &analyzer->program;
}

struct kernel_program *kernel_program_specialize(struct kernel_analyzer *analyzer,
                                                 struct kernel_program *program,
                                                 const struct trace_specialize *record)
{
    (void)program, (void)record;
    return &analyzer->program;
}

struct kernel_program *kernel_program_build(struct kernel_analyzer *analyzer,
                                            struct kernel_program *program,
                                            const struct trace_build *record,
                                            struct kernel_program *const *inputs,
                                            const struct trace_device *device)
{
    (void)program, (void)record, (void)inputs, (void)device;
    return &analyzer->program;
}

void kernel_program_note_binary(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                uint64_t hash)
{
    (void)analyzer, (void)program, (void)hash;
}

struct kernel_code *kernel_code_find(struct kernel_analyzer *analyzer,
                                     struct kernel_program *program, const char *name)
{
    (void)program, (void)name;
    return &analyzer->code;
}

const struct kernel_summary *kernel_summary(const struct kernel_code *code)
{
    return &code->summary;
}

struct kernel_footprint kernel_footprint(struct kernel_code *code,
                                         const struct kernel_launch *launch, size_t argument)
{
    (void)code, (void)launch, (void)argument;
    return (struct kernel_footprint){0};
}

struct kernel_verdict kernel_check(struct kernel_code *code, const struct kernel_launch *launch)
{
    (void)code, (void)launch;
    return (struct kernel_verdict){0};
}
