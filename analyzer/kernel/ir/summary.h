/* What holds of a kernel in any launch. */
#ifndef CLRACE_KERNEL_IR_SUMMARY_H
#define CLRACE_KERNEL_IR_SUMMARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum kernel_use {
    KERNEL_READS = 1,
    KERNEL_WRITES = 2,
    KERNEL_READS_ATOMICALLY = 4,
    KERNEL_WRITES_ATOMICALLY = 8
};

/* How far the order that an atomic operation or a fence gives reaches. */
enum kernel_scope {
    KERNEL_SCOPE_NONE,
    KERNEL_SCOPE_SUB_GROUP,
    KERNEL_SCOPE_WORK_GROUP,
    KERNEL_SCOPE_DEVICE,
    KERNEL_SCOPE_ALL_DEVICES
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
    unsigned indirect_uses;    /* through pointers loaded from memory */
    bool is_steered_by_data;   /* what it loads may decide which bytes it touches */
    bool is_steered_inexactly; /* and so may the rounding of a built-in function */
    /* The widest scopes at which it may release and acquire. Relaxed atomics do neither. */
    enum kernel_scope releases, acquires;
    const struct kernel_variable *variables;
    size_t variable_count;
};

struct kernel_place {
    const char *file; /* the include's path, or a name for the program's own source */
    uint32_t line;    /* 0 if unknown */
    const char *text; /* that line, or NULL */
    const struct kernel_source *source; /* if it lies in text that the program gave; else NULL */
};

#endif
