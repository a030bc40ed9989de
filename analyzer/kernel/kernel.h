/* Kernel analysis: from a recorded program to the bytes that a launch touches and the hazards in
 * its code. Nothing is compiled until a kernel is asked for. One analyzer serves one thread, and
 * owns all that it returns unless a comment says otherwise. */
#ifndef CLRACE_KERNEL_KERNEL_H
#define CLRACE_KERNEL_KERNEL_H

#include "base/region.h"

#include <clrace/records.h>

struct kernel_analyzer;
struct kernel_program; /* an immutable recipe; equal recipes are one object */
struct kernel_code;    /* one kernel function of one program */

struct kernel_options {
    const char *const *search_paths; /* for includes that have moved */
    size_t search_path_count;
    bool remembers_binaries; /* write the cache of binaries' origins, and not only read it */
};

struct kernel_analyzer *kernel_analyzer_new(const struct kernel_options *options);
void kernel_analyzer_free(struct kernel_analyzer *analyzer);
/* When the following builds happened, in nanoseconds since 1970; 0 if unknown. A program is not
 * analysed if a file that it includes was changed after its build. */
void kernel_analyzer_set_time(struct kernel_analyzer *analyzer, uint64_t unix_ns);

/* Each step gives a new recipe and never NULL. A NULL program or input is one whose creation was
 * not seen, and a NULL device is an unknown one. */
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

enum kernel_use {
    KERNEL_READS = 1,
    KERNEL_WRITES = 2,
    KERNEL_READS_ATOMICALLY = 4,
    KERNEL_WRITES_ATOMICALLY = 8
};

struct kernel_parameter {
    const char *name; /* NULL if unknown */
    bool is_memory;   /* a global or constant pointer, an image or a pipe */
    unsigned uses;    /* enum kernel_use bits: all that any launch may do */
};

/* A variable at program scope that the kernel uses. */
struct kernel_variable {
    const char *name;
    uint32_t size;
    unsigned uses;
    size_t index; /* takes the place of an argument's in kernel_footprint */
};

struct kernel_summary {
    /* Why there is no analysis and what to do about it; both NULL if there is one. Without one,
     * the parameters hold what their declarations promise, or are absent. */
    const char *obstacle, *remedy;
    const struct kernel_parameter *parameters;
    size_t parameter_count;
    unsigned indirect_uses; /* through pointers loaded from memory */
    const struct kernel_variable *variables;
    size_t variable_count;
};

const struct kernel_summary *kernel_summary(const struct kernel_code *code);

/* Texel (x, y, z) lies at x * pixel_size + y * pitch[0] + z * pitch[1]; layers count as the next
 * coordinate. */
struct kernel_image {
    uint32_t pixel_size;
    uint64_t extent[3], pitch[2];
};

struct kernel_argument {
    enum { KERNEL_ARG_UNSET, KERNEL_ARG_VALUE, KERNEL_ARG_NULL, KERNEL_ARG_MEMORY } form;
    const void *value; /* KERNEL_ARG_VALUE */
    /* Bytes of the value; of local memory, for KERNEL_ARG_NULL; or from the pointer to the end of
     * its object. */
    uint64_t size;
    /* Memory arguments with one `storage` alias, each `offset` bytes into it. */
    uint64_t storage, offset;
    uint64_t slack;                   /* bytes of the object before an interior pointer */
    const struct kernel_image *image; /* NULL for buffers and pointers */
};

struct kernel_launch {
    struct trace_geometry geometry;
    const struct kernel_argument *arguments;
    size_t argument_count;
};

struct kernel_place {
    const char *file; /* the include's path, or a name for the program's own source */
    uint32_t line;    /* 0 if unknown */
    const char *text; /* that line, or NULL */
};

struct kernel_access {
    enum kernel_use use; /* one bit */
    /* NULL if the launch certainly touches every byte; else why it only may. */
    const char *doubt;
    struct region region; /* from `slack` bytes before the pointer, and within the object */
    const struct kernel_place *place; /* may be NULL */
};

struct kernel_footprint {
    const struct kernel_access *accesses;
    size_t count;
};

/* What a launch does through one memory argument or variable. Valid until the next call on this
 * analyzer; places and doubts last as long as the analyzer. Only for code without an obstacle. */
struct kernel_footprint kernel_footprint(struct kernel_code *code,
                                         const struct kernel_launch *launch, size_t argument);

/* Equal for launches whose footprints are all the same, and works out none of them. Only for code
 * without an obstacle. */
uint64_t kernel_footprints_key(struct kernel_code *code, const struct kernel_launch *launch);

enum kernel_hazard_kind { KERNEL_BARRIER_DIVERGENCE, KERNEL_SPIN_WAIT, KERNEL_WORK_ITEM_RACE };

struct kernel_hazard {
    enum kernel_hazard_kind kind;
    bool proven;
    const char *message; /* one line */
    const char *explanation, *fix;
    struct kernel_witness {
        const char *role;   /* a word: "barrier", "branch", "loop", "read", "write" */
        const char *detail; /* the work-items and bytes, or NULL */
        const struct kernel_place *place;
    } witnesses[4];
    size_t witness_count;
};

struct kernel_verdict {
    const struct kernel_hazard *hazards;
    size_t count;
    const char *unchecked; /* why a check could not be finished, or NULL */
};

/* The hazards in a launch, or with NULL those that need no launch. Cheap enough to call for every
 * launch. Valid until the next call on this analyzer. */
struct kernel_verdict kernel_check(struct kernel_code *code, const struct kernel_launch *launch);

#endif
