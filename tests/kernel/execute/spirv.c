#include "spirv.h"

#include "kernel/compile/text.h"

#include <glib.h>
#include <unistd.h>

#ifndef LLVM_SPIRV
#define CLANG "true"
#define LLVM_SPIRV "false"
#endif

static struct text translate(const char *source, const char *options)
{
    char *path, *errors;
    close(g_file_open_tmp(NULL, &path, NULL));
    char *script = alloc_format("printf %%s \"$1\" | '" CLANG "' -xcl --target=spir64 -w -O2 %s "
                                "-emit-llvm -c - -o - | '" LLVM_SPIRV "' -o \"$0\"",
                                options);
    const char *command[] = {"/bin/sh", "-c", script, path, source, NULL};
    int status;
    assert_true(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                             &errors, &status, NULL));
    struct text code = status ? (struct text){0} : text_read(path, SIZE_MAX);
    if (status)
        print_message("no SPIR-V: %.200s\n", errors);
    unlink(path);
    free(path);
    free(script);
    free(errors);
    return code;
}

struct kernel_program *spirv_build(struct kernel_analyzer *analyzer, const char *source,
                                   const char *options)
{
    struct text code = translate(source, options);
    if (!code.data)
        return NULL;
    struct kernel_program *program = kernel_program_create(
        analyzer, &(struct trace_program){.origin = TRACE_FROM_IL, .code = {code.data, code.size}});
    free(code.data);
    return kernel_program_build(analyzer, program, &(struct trace_build){0}, NULL, NULL);
}
