#include "model/program.h"

#include "model/model.h"

static const struct object_class program_class = {.size = sizeof(struct program)};

static void own_texts(struct trace_device *facts, void (*handle)(struct trace_bytes *))
{
    struct trace_bytes *texts[] = {&facts->name,      &facts->platform,   &facts->version,
                                   &facts->c_version, &facts->extensions, &facts->features};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        handle(texts[i]);
}

static void copy_text(struct trace_bytes *text)
{
    text->data = alloc_copy(text->data, text->size);
}

static void free_text(struct trace_bytes *text)
{
    free((void *)text->data);
}

struct device *device_find(const struct model *model, uint64_t address)
{
    struct device *device;
    TABLE_FIND(model->devices, &address, device);
    return device;
}

void device_add(struct model *model, const struct trace_device *record)
{
    enum { MAX_DEVICES = 4096 };
    if (device_find(model, record->device) || HASH_COUNT(model->devices) >= MAX_DEVICES)
        return;
    struct device *device = NEW(struct device);
    device->address = record->device;
    device->facts = *record;
    own_texts(&device->facts, copy_text);
    TABLE_ADD(model->devices, address, device);
}

static void destroy_device(struct device *device)
{
    own_texts(&device->facts, free_text);
    free(device);
}

void devices_free(struct model *model)
{
    TABLE_CLEAR(model->devices, destroy_device);
}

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
