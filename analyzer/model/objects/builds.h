/* What a program has been built as, for each device. Its kernels share it. */
#ifndef CLRACE_MODEL_OBJECTS_BUILDS_H
#define CLRACE_MODEL_OBJECTS_BUILDS_H

#include "base/array.h"
#include "kernel/kernel.h"
#include "model/objects/device.h"

struct device_build {
    const struct device *device;
    struct kernel_program *recipe;
};

struct builds {
    size_t references;
    struct kernel_analyzer *analyzer;
    struct kernel_program *unbuilt; /* its source or IL; NULL if it was made otherwise */
    struct kernel_program *latest;  /* for a device that has no build of its own */
    ARRAY(struct device_build) by_device;
};

/* All but the two that change one take NULL, for a program whose creation was not seen. */
struct builds *builds_new(struct kernel_analyzer *analyzer);
struct builds *builds_share(struct builds *builds);
void builds_drop(struct builds *builds);
/* These take over the reference to `recipe`. */
void builds_set_unbuilt(struct builds *builds, struct kernel_program *recipe);
void builds_set(struct builds *builds, const struct device *device, struct kernel_program *recipe);
/* The recipe that runs on a device, which may be NULL for any. */
struct kernel_program *builds_on(const struct builds *builds, const struct device *device);

#endif
