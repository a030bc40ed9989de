/* Kernel analysis: from a recorded program to the bytes that a launch touches and the hazards in
 * its code. Nothing is compiled until a kernel is asked for. One analyzer serves one thread, and
 * owns all that it returns unless a comment says otherwise. */
#ifndef CLRACE_KERNEL_KERNEL_H
#define CLRACE_KERNEL_KERNEL_H

#include "kernel/abstract/footprint.h"
#include "kernel/checks/check.h"
#include "kernel/compile/settings.h"

struct kernel_analyzer;
struct kernel_program; /* an immutable recipe; equal recipes are one object */
struct kernel_code;    /* one kernel function of one program */

struct kernel_analyzer *kernel_analyzer_new(const struct kernel_options *options);
void kernel_analyzer_free(struct kernel_analyzer *analyzer);
/* When the following builds happened, in nanoseconds since 1970; 0 if unknown. A program is not
 * analysed if a file that it includes was changed after its build. */
void kernel_analyzer_set_time(struct kernel_analyzer *analyzer, uint64_t unix_ns);
/* What drivers have said about their macros, for the caller to free and to keep with the trace; and
 * taking that back, so that the drivers are not needed. */
struct trace_bytes kernel_analyzer_answers(const struct kernel_analyzer *analyzer);
void kernel_analyzer_recall_answers(struct kernel_analyzer *analyzer, struct trace_bytes answers);

/* Each step gives a reference to a recipe, and never NULL. A NULL program or input is one whose
 * creation was not seen, and a NULL device is an unknown one. */
struct kernel_program *kernel_program_create(struct kernel_analyzer *analyzer,
                                             const struct trace_program *record);
struct kernel_program *kernel_program_specialize(struct kernel_analyzer *analyzer,
                                                 struct kernel_program *program,
                                                 const struct trace_specialize *record);
/* `inputs` matches record->inputs. A link has no `program`. */
struct kernel_program *kernel_program_build(struct kernel_analyzer *analyzer,
                                            struct kernel_program *program,
                                            const struct trace_build *record,
                                            struct kernel_program *const *inputs,
                                            const struct trace_device *device);
/* Where the program's source came from, for place_at_home. The first such note stands. */
void kernel_program_note_creation(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                  struct trace_bytes files_read, uint32_t stack);
/* Its own source, that of its embedded headers, and that of the programs that it links. */
void kernel_program_visit_sources(const struct kernel_program *program,
                                  void (*visit)(void *context, const struct kernel_source *source),
                                  void *context);
/* References that are never dropped end with the analyzer. Both take NULL. */
struct kernel_program *kernel_program_share(struct kernel_program *program);
void kernel_program_drop(struct kernel_analyzer *analyzer, struct kernel_program *program);
/* A program later made from a binary with this hash is `program`. */
void kernel_program_note_binary(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                uint64_t hash);

/* A program from a source file, for no device in particular. `options` are compiler arguments such
 * as "-DN=4". On failure gives NULL and, in `error`, the cause or the compiler's diagnostics for
 * the caller to free. */
struct kernel_program *kernel_program_from_file(struct kernel_analyzer *analyzer, const char *path,
                                                const char *const *options, size_t option_count,
                                                char **error);
/* The name of each kernel in such a program, then NULL. */
const char *kernel_program_kernel(const struct kernel_program *program, size_t index);

/* Compiles the program if need be. Never NULL: see kernel_summary.obstacle. */
struct kernel_code *kernel_code_find(struct kernel_analyzer *analyzer,
                                     struct kernel_program *program, const char *name);

const struct kernel_summary *kernel_summary(const struct kernel_code *code);

#endif
