/* How a program was made. Recipes are interned, so the same source and options compile once. */
#ifndef CLRACE_KERNEL_COMPILE_RECIPE_H
#define CLRACE_KERNEL_COMPILE_RECIPE_H

#include "base/table.h"
#include "kernel/compile/settings.h"
#include "kernel/compile/source.h"
#include "kernel/compile/text.h"

#include <clrace/records.h>
#include <xxhash.h>

/* The numbers of both enumerations are in the cache of binaries' origins. */
enum recipe_kind {
    RECIPE_SOURCE,
    RECIPE_IL,
    RECIPE_SPECIALIZED, /* the input is IL; FIELD_CODE holds struct recipe_constant */
    RECIPE_BINARY,      /* the input is the program that it came from */
    RECIPE_COMPILED,    /* the inputs are source or IL, then the embedded headers */
    RECIPE_LINKED,
    /* Programs whose code is out of reach. */
    RECIPE_UNSEEN,
    RECIPE_FOREIGN_BINARY,
    RECIPE_BUILT_IN,
    RECIPE_TOO_LARGE,
    RECIPE_LEFT_OUT, /* of the trace, for its size */
    RECIPE_KIND_COUNT
};

enum recipe_field {
    FIELD_CODE,
    FIELD_PATH,    /* of the source, if it is a file */
    FIELD_OPTIONS, /* each word ended by a NUL */
    FIELD_DIRECTORY,
    FIELD_HEADER_NAMES,
    FIELD_SETTINGS, /* as in struct command_line */
    FIELD_PLATFORM,
    FIELD_DEVICE_NAME,
    FIELD_DRIVER,
    FIELD_VERSION,
    FIELD_EXTENSIONS,
    FIELD_FEATURES,
    FIELD_ADDRESS_BITS,
    FIELD_LACKS_IMAGES, /* empty for false */
    FIELD_EARLIER_RUN,  /* sets a recipe from the cache apart from this run's */
    FIELD_COUNT
};

enum { RECIPE_MAX_DEPTH = 32, RECIPE_MAX_WEIGHT = 256 << 20 };

struct recipe_constant {
    uint64_t id, value;
};

struct recipe_parts {
    enum recipe_kind kind;
    struct trace_bytes fields[FIELD_COUNT];
    struct kernel_program *const *inputs;
    size_t input_count;
};

struct kernel_program {
    UT_hash_handle hh;
    XXH128_hash_t digest;
    size_t references;
    enum recipe_kind kind;
    struct text fields[FIELD_COUNT];
    ARRAY(struct kernel_program *) inputs;
    size_t depth, weight; /* of the tree, in which a shared input counts each time */
    uint64_t made_ns;
    struct kernel_source source; /* of a RECIPE_SOURCE */
    /* What has been worked out so far. A recipe that has any of it is never dropped. */
    struct unit *unit;
    struct compiled *compiled;
    struct kernel_code *codes;
    strings kernel_names;
};

struct recipes {
    struct kernel_program *table;
    uint64_t now_ns;
};

/* Each of these gives the caller a reference. */
struct kernel_program *recipe_intern(struct recipes *recipes, const struct recipe_parts *parts);
struct kernel_program *recipe_of_kind(struct recipes *recipes, enum recipe_kind kind);
struct kernel_program *recipe_specialize(struct recipes *recipes, struct kernel_program *program,
                                         const struct trace_specialize *record);
struct kernel_program *recipe_build(struct recipes *recipes, struct kernel_program *program,
                                    const struct trace_build *record,
                                    struct kernel_program *const *inputs,
                                    const struct trace_device *device);
struct kernel_program *recipe_share(struct kernel_program *program);
void recipe_drop(struct recipes *recipes, struct kernel_program *program);
/* For when all recipes go at once. */
void recipe_free(struct kernel_program *program);

#endif
