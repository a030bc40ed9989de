#include "model/objects/kernel_object.h"

#include "model/objects/program.h"
#include "model/state/opencl.h"

#include <string.h>

static void clear_argument(struct argument *argument)
{
    if (argument->bytes)
        free(argument->bytes);
    memory_drop(argument->memory);
    object_drop(argument->sampler);
}

static void destroy_kernel(struct object *object)
{
    struct kernel_object *kernel = (struct kernel_object *)object;
    ARRAY_FOREACH (argument, &kernel->arguments)
        clear_argument(argument);
    ARRAY_FREE(&kernel->arguments);
    builds_drop(kernel->builds);
    for (size_t i = 0; i < COUNT_OF(kernel->listed_pointers); i++)
        ARRAY_FREE(&kernel->listed_pointers[i]);
    for (size_t i = 0; i < ATTACHMENT_COUNT; i++)
        if (kernel->attachments[i])
            kernel->attachments[i]->destroy(kernel->attachments[i]);
}

static const struct object_class kernel_class = {.size = sizeof(struct kernel_object),
                                                 .destroy = destroy_kernel};

/* An argument takes room here and in the rules' attachments. */
static void add_argument(struct model *model, struct kernel_object *kernel,
                         struct argument argument)
{
    ARRAY_PUSH(&kernel->arguments, argument);
    objects_add_weight(&model->objects, &kernel->object, 8 * sizeof argument);
}

static void copy_state(struct model *model, struct kernel_object *kernel,
                       const struct kernel_object *original)
{
    kernel->name = original->name;
    kernel->builds = builds_share(original->builds);
    kernel->device = original->device;
    kernel->program_number = original->program_number;
    kernel->code = original->code;
    kernel->takes_samplers = original->takes_samplers;
    kernel->reachable_kinds = original->reachable_kinds;
    ARRAY_FOREACH (argument, &original->arguments) {
        struct argument copy = *argument;
        memory_share(copy.memory);
        if (copy.sampler)
            object_share(copy.sampler);
        if (copy.bytes) {
            copy.bytes = alloc_copy(copy.bytes, copy.size);
            objects_add_weight(&model->objects, &kernel->object, copy.size);
        }
        add_argument(model, kernel, copy);
    }
    for (size_t i = 0; i < COUNT_OF(kernel->listed_pointers); i++) {
        ARRAY_FOREACH (pointer, &original->listed_pointers[i])
            ARRAY_PUSH(&kernel->listed_pointers[i], *pointer);
        objects_add_weight(&model->objects, &kernel->object,
                           kernel->listed_pointers[i].count * sizeof(uint64_t));
    }
}

void kernel_object_create(struct model *model, const struct trace_create *record,
                          const struct kernel_object *original)
{
    const struct program *program = (struct program *)objects_find(
        &model->objects, (struct trace_handle){TRACE_OBJECT_PROGRAM, record->kernel.program});
    struct builds *builds = builds_share(program && !original ? program->builds : NULL);
    uint32_t program_number = program ? program->object.number : 0;
    struct kernel_object *kernel = (struct kernel_object *)objects_create(
        &model->objects, &kernel_class, record->object, site_of(model->record));
    if (original) {
        copy_state(model, kernel, original);
    } else {
        kernel->name = model_intern(model, record->kernel.name);
        kernel->builds = builds;
        kernel->program_number = program_number;
    }
}

void kernel_object_find_code(const struct model *model, struct kernel_object *kernel,
                             const struct device *device)
{
    if (!model->kernels || (kernel->code && (!device || device == kernel->device)))
        return;
    kernel->device = device;
    kernel->code =
        kernel_code_find(model->kernels, builds_on(kernel->builds, device), kernel->name);
}

static bool takes_no_memory(const struct model *model, struct kernel_object *kernel, size_t index)
{
    kernel_object_find_code(model, kernel, NULL);
    const struct kernel_summary *summary = kernel->code ? kernel_summary(kernel->code) : NULL;
    return summary && !summary->obstacle && index < summary->parameter_count &&
           !summary->parameters[index].is_memory;
}

/* An object is recognised by its value, since drivers do not describe arguments. */
static struct object *named_object(struct model *model, struct kernel_object *kernel,
                                   const struct trace_set_arg *record, uint64_t word)
{
    if (record->value.size != sizeof word || word == 0)
        return NULL;
    if (record->form == TRACE_ARG_POINTER) {
        struct memory *allocation = memory_at(model, word);
        return allocation && !allocation->is_freed ? &allocation->object : NULL;
    }
    struct object *object = objects_find_any(&model->objects, word);
    if (!object || (object->type != TRACE_OBJECT_MEMORY && object->type != TRACE_OBJECT_SAMPLER))
        return NULL;
    if (object_is_valid(object))
        return object;
    /* A number can equal a dead handle, such as the address of what malloc put there next. */
    if (object->type == TRACE_OBJECT_SAMPLER || !kernel ||
        !takes_no_memory(model, kernel, record->index))
        model_notify(model, NOTICE_STALE_HANDLE, object);
    return NULL;
}

static void hold(struct kernel_object *kernel, struct argument *argument, struct object *object)
{
    object_share(object);
    if (object->type == TRACE_OBJECT_SAMPLER) {
        argument->sampler = object;
        kernel->takes_samplers = true;
    } else {
        argument->memory = (struct memory *)object;
    }
}

void kernel_object_check_samplers(const struct model *model, const struct kernel_object *kernel)
{
    ARRAY_FOREACH (argument, &kernel->arguments)
        if (argument->sampler && !object_is_valid(argument->sampler))
            model_notify(model, NOTICE_STALE_HANDLE, argument->sampler);
}

/* 0 unless the value fits. The usual sizes need no call to memcpy. */
static uint64_t word_of(struct trace_bytes value)
{
    uint64_t word = 0;
    if (value.size == sizeof(uint64_t))
        memcpy(&word, value.data, sizeof(uint64_t));
    else if (value.size == sizeof(uint32_t))
        memcpy(&word, value.data, sizeof(uint32_t));
    else
        for (size_t i = 0; value.size < sizeof word && i < value.size; i++)
            word |= (uint64_t)((const uint8_t *)value.data)[i] << 8 * i;
    return word;
}

void kernel_object_set_argument(struct model *model, const struct trace_set_arg *record)
{
    struct kernel_object *kernel = model_use(model, TRACE_OBJECT_KERNEL, record->kernel);
    uint64_t word = word_of(record->value);
    struct object *named = named_object(model, kernel, record, word);
    if (!kernel || model->record->status != 0 || record->index >= KERNEL_MAX_ARGUMENTS)
        return;
    while (kernel->arguments.count <= record->index)
        add_argument(model, kernel, (struct argument){0});
    struct argument *argument = &kernel->arguments.items[record->index];
    bool has_value = record->form != TRACE_ARG_NULL && record->value.size == record->size;
    bool is_long = has_value && record->size > sizeof word;
    if (is_long && !argument->bytes)
        objects_add_weight(&model->objects, &kernel->object, record->size);
    clear_argument(argument);
    *argument = (struct argument){.is_set = has_value || record->form == TRACE_ARG_NULL,
                                  .form = record->form,
                                  .size = record->size,
                                  .word = word};
    if (is_long)
        argument->bytes = alloc_copy(record->value.data, record->size);
    if (named)
        hold(kernel, argument, named);
    model_notify(model, NOTICE_KERNEL_CALL, kernel);
}

static void set_listed(struct kernel_object *kernel, enum pointer_list list,
                       struct trace_words pointers)
{
    kernel->listed_pointers[list].count = 0;
    for (size_t i = 0; i < pointers.count; i++)
        ARRAY_PUSH(&kernel->listed_pointers[list], pointers.items[i]);
}

static void set_reachable(struct kernel_object *kernel, unsigned kinds, struct trace_words flag)
{
    if (flag.count > 0 && (cl_bool)flag.items[0])
        kernel->reachable_kinds |= kinds;
    else
        kernel->reachable_kinds &= ~kinds;
}

void kernel_object_set_exec_info(struct model *model, const struct trace_set_exec_info *record)
{
    struct kernel_object *kernel = model_use(model, TRACE_OBJECT_KERNEL, record->kernel);
    if (!kernel || model->record->status != 0)
        return;
    switch (record->parameter) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
        set_listed(kernel, LISTED_SVM, record->values);
        break;
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        set_listed(kernel, LISTED_USM, record->values);
        break;
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        set_listed(kernel, LISTED_DEVICE_ADDRESSES, record->values);
        break;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        set_reachable(kernel, 1U << MEMORY_SVM_FINE, record->values);
        break;
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
        set_reachable(kernel, 1U << MEMORY_USM_HOST, record->values);
        break;
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
        set_reachable(kernel, 1U << MEMORY_USM_DEVICE, record->values);
        break;
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        set_reachable(kernel, 1U << MEMORY_USM_SHARED, record->values);
        break;
    default:
        break;
    }
    model_notify(model, NOTICE_KERNEL_CALL, kernel);
}
