/* Memory objects and SVM or USM allocations, each reduced to a range of bytes in a *space*. A root
 * has a space of its own, unless it lies over the program's memory; then its space is the host's
 * addresses, which plain pointers share. */
#ifndef CLRACE_MODEL_OBJECTS_MEMORY_H
#define CLRACE_MODEL_OBJECTS_MEMORY_H

#include "base/span_tree.h"
#include "model/objects/layout.h"
#include "model/state/state.h"

enum memory_kind {
    MEMORY_BUFFER,
    MEMORY_SUB_BUFFER,
    MEMORY_IMAGE,
    MEMORY_PIPE,
    MEMORY_VARIABLE, /* at program scope */
    MEMORY_SVM_COARSE,
    MEMORY_SVM_FINE,
    MEMORY_USM_HOST,
    MEMORY_USM_DEVICE,
    MEMORY_USM_SHARED
};

/* Where a buffer lies on a device, for kernels that take its address and not its handle. */
struct device_range {
    struct span span;
    struct memory *buffer;
};

/* Bytes of a root that nothing has written. */
struct unwritten_run {
    uint64_t first, end;
    uint32_t origin; /* see history/unwritten.h; 0 if they have been so since the root was made */
};

struct memory {
    struct object object;
    enum memory_kind kind;
    struct memory *parent, *root; /* a root is its own root */
    uint64_t offset, size;        /* in the space */
    uint64_t flags;               /* cl_mem_flags */
    bool is_on_host;
    struct kernel_image image;
    uint64_t level_size; /* of a mip level */
    uint64_t shared_ns;  /* when it was last released to another API */
    /* These three belong to commands/last_use.c. */
    ARRAY(struct last_use) last_uses;
    size_t sorted_uses; /* so many come first, by the address of their timeline */
    void (*drop_uses)(struct memory *memory);
    ARRAY(struct device_range) device_ranges; /* never grows once they are in a tree */
    /* Of a root. */
    uint32_t live_views;
    bool is_freed;            /* an allocation: by the host, or by a command that has started */
    bool shares_atomics;      /* an allocation: the host and devices see each other's */
    struct span addresses;    /* of an allocation */
    bool only_commands_write; /* so clrace sees every write, if only as a mapping */
    ARRAY(struct unwritten_run) unwritten; /* ascending; history/unwritten.c keeps it up to date */
    struct space *space;                   /* belongs to history/history.c */
    struct root_mappings *mappings;        /* belongs to rules/mappings.c */
};

void memory_create(struct model *model, const struct trace_create *record);
/* Each program has its own variables on each device. */
struct memory *memory_of_variable(struct model *model, uint32_t program_number, uint64_t device,
                                  const struct kernel_variable *variable);
/* Call when the program drops its last reference, or takes a first one again. */
void memory_note_released(struct memory *memory);
void memory_note_revived(struct memory *memory);
/* The allocation that holds an address, or NULL. It may have been freed. */
struct memory *memory_at(const struct model *model, uint64_t address);
/* Calls `visit` with each allocation. */
void memory_each_allocation(const struct model *model, bool (*visit)(void *, struct span *),
                            void *context);
/* The bytes that a region of a record names. `memory` is NULL for plain host memory. */
bool memory_region(const struct memory *memory, const struct trace_region *given,
                   struct region *region);

/* Whether two objects of one space have bytes in common. */
static inline bool memory_overlaps(const struct memory *a, const struct memory *b)
{
    return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static inline bool memory_is_allocation(const struct memory *memory)
{
    return memory->kind >= MEMORY_SVM_COARSE;
}

static inline struct region memory_whole(const struct memory *memory)
{
    return (struct region){.start = memory->offset, .size = memory->size};
}

static inline struct memory *memory_share(struct memory *memory)
{
    if (memory)
        object_share(&memory->object);
    return memory;
}

static inline void memory_drop(struct memory *memory)
{
    if (memory)
        object_drop(&memory->object);
}

#endif
