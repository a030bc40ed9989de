#include "model/objects/program.h"

#include "model/objects/device.h"
#include "model/state/state.h"

static const struct object_class program_class = {.size = sizeof(struct program)};

static void add(struct model *model, uint64_t address, struct kernel_program *recipe,
                struct site site)
{
    struct trace_handle handle = {TRACE_OBJECT_PROGRAM, address};
    ((struct program *)objects_create(&model->objects, &program_class, handle, site))->recipe =
        recipe;
}

void program_create(struct model *model, const struct trace_create *record)
{
    add(model, record->object.address,
        model->kernels ? kernel_program_create(model->kernels, &record->program) : NULL,
        site_of(model->record));
}

void program_build(struct model *model, const struct trace_build *record)
{
    enum { MAX_PENDING_LINKS = 1024 };
    bool links = record->step == TRACE_LINK;
    struct program *program =
        links ? NULL : model_use(model, TRACE_OBJECT_PROGRAM, record->program);
    struct kernel_program **inputs = alloc_zeroed(record->inputs.count, sizeof *inputs);
    for (size_t i = 0; i < record->inputs.count; i++) {
        struct program *input = model_use(model, TRACE_OBJECT_PROGRAM, record->inputs.items[i]);
        inputs[i] = input ? input->recipe : NULL;
    }
    const struct device *device = device_find(model, record->device);
    struct kernel_program *recipe = NULL;
    if (model->kernels && model->record->status == 0)
        recipe = kernel_program_build(model->kernels, program ? program->recipe : NULL, record,
                                      inputs, device ? &device->facts : NULL);
    free(inputs);
    if (program && recipe)
        program->recipe = recipe;
    if (links && record->program && model->links.count < MAX_PENDING_LINKS)
        ARRAY_PUSH(&model->links,
                   (struct pending_link){record->program, recipe, site_of(model->record)});
}

void program_finish_link(struct model *model, uint64_t address)
{
    ARRAY_FOREACH (link, &model->links) {
        if (link->address != address)
            continue;
        add(model, address, link->recipe, link->site);
        *link = model->links.items[--model->links.count];
        return;
    }
}

void program_specialize(struct model *model, const struct trace_specialize *record)
{
    struct program *program = model_use(model, TRACE_OBJECT_PROGRAM, record->program);
    if (program && model->kernels && model->record->status == 0)
        program->recipe = kernel_program_specialize(model->kernels, program->recipe, record);
}

void program_note_binaries(struct model *model, const struct trace_query_binaries *record)
{
    struct program *program = model_use(model, TRACE_OBJECT_PROGRAM, record->program);
    for (size_t i = 0; program && program->recipe && i < record->hashes.count; i++)
        kernel_program_note_binary(model->kernels, program->recipe, record->hashes.items[i]);
}
