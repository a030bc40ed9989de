#include "model/objects/device.h"

#include "model/state/state.h"

static void for_each_text(struct trace_device *facts, void (*handle)(struct trace_bytes *))
{
    struct trace_bytes *texts[] = {&facts->name,      &facts->platform,   &facts->version,
                                   &facts->c_version, &facts->extensions, &facts->features,
                                   &facts->driver};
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
    if (device_find(model, record->device) || HASH_COUNT(model->devices) >= DEVICES_MAX)
        return;
    struct device *device = NEW(struct device);
    device->address = record->device;
    device->facts = *record;
    for_each_text(&device->facts, copy_text);
    TABLE_ADD(model->devices, address, device);
}

static void destroy_device(struct device *device)
{
    for_each_text(&device->facts, free_text);
    free(device);
}

void devices_free(struct model *model)
{
    TABLE_CLEAR(model->devices, destroy_device);
}
