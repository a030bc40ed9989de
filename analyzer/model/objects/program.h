/* Programs, and their recipes as the kernel analysis needs them. */
#ifndef CLRACE_MODEL_OBJECTS_PROGRAM_H
#define CLRACE_MODEL_OBJECTS_PROGRAM_H

#include "model/objects/builds.h"
#include "model/state/object.h"

struct model;

struct program {
    struct object object;
    struct builds *builds; /* NULL when the model runs without kernel analysis */
};

/* A link that has not returned. Its callback may get the program first. */
struct pending_link {
    uint64_t address;
    struct builds *builds;
    struct site site;
};

void program_create(struct model *model, const struct trace_create *record);
/* A blocking build takes effect as it returns, and any other at once, for its callback's sake. */
void program_enter_build(struct model *model, const struct trace_build *record);
void program_return_build(struct model *model, const struct trace_build *record);
/* Creates the program of a pending link at this address, if there is one. */
void program_finish_link(struct model *model, uint64_t address);
void program_specialize(struct model *model, const struct trace_specialize *record);
void program_note_binaries(struct model *model, const struct trace_query_binaries *record);
void program_note_released(struct program *program);
void programs_free_links(struct model *model);

#endif
