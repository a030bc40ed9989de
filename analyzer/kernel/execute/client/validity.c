#include "kernel/execute/client/validity.h"

/* Whether `count` blocks of `size`, `stride` apart from `start`, end by `limit`. */
static bool fits(struct execute_span span, uint64_t limit)
{
    uint64_t end = span.start;
    if (span.count && (__builtin_mul_overflow(span.count - 1, span.stride, &end) ||
                       __builtin_add_overflow(end, span.start, &end) ||
                       __builtin_add_overflow(end, span.size, &end)))
        return false;
    return end <= limit && (span.count <= 1 || (span.stride && span.stride >= span.size));
}

static bool is_image_valid(const struct execute_object *object)
{
    const struct kernel_image *layout = &object->image.layout;
    uint64_t end = layout->pixel_size,
             steps[] = {layout->pixel_size, layout->pitch[0], layout->pitch[1]};
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t last = layout->extent[axis] ? layout->extent[axis] - 1 : 0, reach;
        if (last > INT32_MAX || __builtin_mul_overflow(last, steps[axis], &reach) ||
            __builtin_add_overflow(end, reach, &end))
            return false;
    }
    return layout->pixel_size && end <= object->size;
}

static bool is_object_valid(const struct execute_launch *launch,
                            const struct execute_object *object)
{
    return object->storage < launch->storage_count &&
           fits((struct execute_span){object->offset, object->size, 0, 1},
                launch->storages[object->storage].size) &&
           (!object->image.channel_order || is_image_valid(object));
}

bool validity_of_launch(const struct execute_launch *launch)
{
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct execute_argument *argument = &launch->arguments[i];
        if ((argument->form == EXECUTE_OBJECT && argument->object >= launch->object_count) ||
            (argument->form == EXECUTE_VALUE && !argument->value))
            return false;
    }
    for (size_t i = 0; i < launch->object_count; i++)
        if (!is_object_valid(launch, &launch->objects[i]))
            return false;
    for (size_t i = 0; i < launch->storage_count; i++)
        for (size_t k = 0; k < launch->storages[i].uninitialized.count; k++)
            if (!fits(launch->storages[i].uninitialized.items[k], launch->storages[i].size))
                return false;
    return true;
}
