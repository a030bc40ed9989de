#include "model/objects/program.h"

#include "model/objects/device.h"
#include "model/state/state.h"

enum { MAX_PENDING_LINKS = 1024 };

static void destroy_program(struct object *object)
{
    builds_drop(((struct program *)object)->builds);
}

static const struct object_class program_class = {.size = sizeof(struct program),
                                                  .destroy = destroy_program};

static void add(struct model *model, uint64_t address, struct builds *builds, struct site site)
{
    struct trace_handle handle = {TRACE_OBJECT_PROGRAM, address};
    ((struct program *)objects_create(&model->objects, &program_class, handle, site))->builds =
        builds;
}

static struct builds *builds_of(struct model *model, uint64_t address)
{
    struct trace_handle handle = {TRACE_OBJECT_PROGRAM, address};
    const struct program *program = (struct program *)objects_find(&model->objects, handle);
    return program ? program->builds : NULL;
}

static struct builds *created(struct model *model, const struct trace_program *record)
{
    struct builds *builds = builds_new(model->kernels);
    if (record->origin != TRACE_FROM_BINARY)
        builds_set_unbuilt(builds, kernel_program_create(model->kernels, record));
    else if (record->devices.count != record->hashes.count || !record->devices.count)
        builds_set(builds, NULL, kernel_program_create(model->kernels, record));
    for (size_t i = 0; record->devices.count == record->hashes.count && i < record->hashes.count;
         i++) {
        struct trace_program one = {TRACE_FROM_BINARY, .hashes = {&record->hashes.items[i], 1}};
        builds_set(builds, device_find(model, record->devices.items[i]),
                   kernel_program_create(model->kernels, &one));
    }
    kernel_program_note_creation(model->kernels, builds_on(builds, NULL), record->files_read,
                                 model->record->stack);
    return builds;
}

void program_create(struct model *model, const struct trace_create *record)
{
    add(model, record->object.address, model->kernels ? created(model, &record->program) : NULL,
        site_of(model->record));
}

static void build_for(struct builds *builds, const struct device *device,
                      const struct trace_build *record, struct builds *const *inputs)
{
    struct kernel_program **recipes = alloc_zeroed(record->inputs.count, sizeof *recipes);
    for (size_t i = 0; i < record->inputs.count; i++)
        recipes[i] = builds_on(inputs[i], device);
    struct kernel_program *start = builds->unbuilt ? builds->unbuilt : builds_on(builds, device);
    builds_set(builds, device,
               kernel_program_build(builds->analyzer, start, record, recipes,
                                    device ? &device->facts : NULL));
    free(recipes);
}

/* Format 1 names only the first device, whose build then stands for all. */
static void build_for_all(struct model *model, struct builds *builds,
                          const struct trace_build *record, struct builds *const *inputs)
{
    build_for(builds, device_find(model, record->device), record, inputs);
    for (size_t i = 1; i < record->devices.count && i < DEVICES_MAX; i++)
        build_for(builds, device_find(model, record->devices.items[i]), record, inputs);
}

static void build(struct model *model, const struct trace_build *record)
{
    bool links = record->step == TRACE_LINK;
    bool adds_program = links && record->program && model->links.count < MAX_PENDING_LINKS;
    struct builds *builds = links ? NULL : builds_of(model, record->program);
    if (adds_program && model->kernels)
        builds = builds_new(model->kernels);
    struct builds **inputs = alloc_zeroed(record->inputs.count, sizeof *inputs);
    for (size_t i = 0; i < record->inputs.count; i++)
        inputs[i] = builds_of(model, record->inputs.items[i]);
    if (builds && model->record->status == 0)
        build_for_all(model, builds, record, inputs);
    free(inputs);
    if (adds_program)
        ARRAY_PUSH(&model->links,
                   (struct pending_link){record->program, builds, site_of(model->record)});
}

void program_enter_build(struct model *model, const struct trace_build *record)
{
    if (record->step != TRACE_LINK)
        model_use(model, TRACE_OBJECT_PROGRAM, record->program);
    for (size_t i = 0; i < record->inputs.count; i++)
        model_use(model, TRACE_OBJECT_PROGRAM, record->inputs.items[i]);
    if (!record->blocking)
        build(model, record);
}

void program_return_build(struct model *model, const struct trace_build *record)
{
    if (record->blocking)
        build(model, record);
    if (record->step == TRACE_LINK)
        program_finish_link(model, record->program);
}

void program_finish_link(struct model *model, uint64_t address)
{
    ARRAY_FOREACH (link, &model->links) {
        if (link->address != address)
            continue;
        add(model, address, link->builds, link->site);
        *link = model->links.items[--model->links.count];
        return;
    }
}

void program_specialize(struct model *model, const struct trace_specialize *record)
{
    model_use(model, TRACE_OBJECT_PROGRAM, record->program);
    struct builds *builds = builds_of(model, record->program);
    if (builds && builds->unbuilt && model->record->status == 0)
        builds_set_unbuilt(builds,
                           kernel_program_specialize(model->kernels, builds->unbuilt, record));
}

void program_note_binaries(struct model *model, const struct trace_query_binaries *record)
{
    const struct builds *builds = builds_of(model, record->program);
    for (size_t i = 0; builds && i < record->hashes.count; i++) {
        const struct device *device =
            i < record->devices.count ? device_find(model, record->devices.items[i]) : NULL;
        kernel_program_note_binary(model->kernels, builds_on(builds, device),
                                   record->hashes.items[i]);
    }
}

/* A kernel can hand out its program again. Otherwise only the handle is worth remembering. */
void program_note_released(struct program *program)
{
    if (program->builds && program->builds->references == 1 && !program->object.callbacks) {
        builds_drop(program->builds);
        program->builds = NULL;
    }
}

void programs_free_links(struct model *model)
{
    ARRAY_FOREACH (link, &model->links)
        builds_drop(link->builds);
    ARRAY_FREE(&model->links);
}
