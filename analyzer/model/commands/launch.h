/* A kernel with the arguments and geometry that it was enqueued with. */
#ifndef CLRACE_MODEL_COMMANDS_LAUNCH_H
#define CLRACE_MODEL_COMMANDS_LAUNCH_H

#include "model/objects/device.h"
#include "model/objects/kernel_object.h"

struct launch {
    uint32_t references;
    uint32_t weight;              /* its size in bytes */
    bool is_empty;                /* it has no work-items */
    bool may_signal;              /* release or acquire beyond its own work-groups */
    bool may_write_any_host_byte; /* through system SVM pointers that it loads */
    bool is_outdated; /* its command buffer was updated, so it may have other arguments */
    bool is_open;     /* belongs to rules/kernel_code.c: its code leaves questions for the data */
    const char *name;
    struct kernel_code *code; /* NULL when the model runs without kernel analysis */
    struct kernel_launch values;
    uint64_t footprints_key;  /* 0 until it is asked for */
    struct memory **memories; /* per argument, or NULL */
};

struct stale_argument {
    const struct launch *launch;
    size_t index;
};

struct launch *launch_new(struct model *model, struct kernel_object *kernel,
                          const struct trace_geometry *geometry, const struct device *device);
/* Notifies of each argument whose memory object has been released. */
void launch_check_arguments(struct model *model, const struct launch *launch);

static inline const struct kernel_parameter *parameter_of(const struct kernel_summary *summary,
                                                          size_t index)
{
    return summary && index < summary->parameter_count ? &summary->parameters[index] : NULL;
}

static inline struct launch *launch_share(struct launch *launch)
{
    if (launch)
        launch->references++;
    return launch;
}

static inline uint64_t launch_footprints_key(struct launch *launch)
{
    if (!launch->footprints_key)
        launch->footprints_key = kernel_footprints_key(launch->code, &launch->values);
    return launch->footprints_key;
}

void launch_drop(struct launch *launch);

#endif
