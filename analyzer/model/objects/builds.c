#include "model/objects/builds.h"

struct builds *builds_new(struct kernel_analyzer *analyzer)
{
    struct builds *builds = NEW(struct builds);
    *builds = (struct builds){.references = 1, .analyzer = analyzer};
    return builds;
}

struct builds *builds_share(struct builds *builds)
{
    if (builds)
        builds->references++;
    return builds;
}

void builds_drop(struct builds *builds)
{
    if (!builds || --builds->references > 0)
        return;
    kernel_program_drop(builds->analyzer, builds->unbuilt);
    kernel_program_drop(builds->analyzer, builds->latest);
    ARRAY_FOREACH (build, &builds->by_device)
        kernel_program_drop(builds->analyzer, build->recipe);
    ARRAY_FREE(&builds->by_device);
    free(builds);
}

static void replace(const struct builds *builds, struct kernel_program **slot,
                    struct kernel_program *recipe)
{
    kernel_program_drop(builds->analyzer, *slot);
    *slot = recipe;
}

void builds_set_unbuilt(struct builds *builds, struct kernel_program *recipe)
{
    replace(builds, &builds->unbuilt, recipe);
}

void builds_set(struct builds *builds, const struct device *device, struct kernel_program *recipe)
{
    replace(builds, &builds->latest, recipe);
    if (!device)
        return;
    size_t at = 0;
    while (at < builds->by_device.count && builds->by_device.items[at].device != device)
        at++;
    if (at == builds->by_device.count)
        ARRAY_PUSH(&builds->by_device, (struct device_build){device, NULL});
    replace(builds, &builds->by_device.items[at].recipe, kernel_program_share(recipe));
}

/* A sub-device can run what was built for the device that it is part of. */
struct kernel_program *builds_on(const struct builds *builds, const struct device *device)
{
    if (!builds)
        return NULL;
    struct kernel_program *recipe = builds->latest ? builds->latest : builds->unbuilt;
    for (size_t i = 0; device && i < builds->by_device.count; i++) {
        const struct device_build *build = &builds->by_device.items[i];
        if (build->device == device)
            return build->recipe;
        if (build->device->address == device->facts.root)
            recipe = build->recipe;
    }
    return recipe;
}
