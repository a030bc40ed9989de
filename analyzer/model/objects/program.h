/* Programs, and their recipes as the kernel analysis needs them. */
#ifndef CLRACE_MODEL_OBJECTS_PROGRAM_H
#define CLRACE_MODEL_OBJECTS_PROGRAM_H

#include "kernel/kernel.h"
#include "model/state/object.h"

struct model;

struct program {
    struct object object;
    struct kernel_program *recipe;
};

/* A link that has not returned. Its callback may get the program first. */
struct pending_link {
    uint64_t address;
    struct kernel_program *recipe;
    struct site site;
};

void program_create(struct model *model, const struct trace_create *record);
void program_build(struct model *model, const struct trace_build *record);
/* Creates the program of a pending link at this address, if there is one. */
void program_finish_link(struct model *model, uint64_t address);
void program_specialize(struct model *model, const struct trace_specialize *record);
void program_note_binaries(struct model *model, const struct trace_query_binaries *record);

#endif
