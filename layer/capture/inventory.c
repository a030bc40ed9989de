#include "capture/inventory.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/opencl.h"

enum { BUCKET_BITS = 16, LOWEST_ADDRESS = 4096 };

static struct arena arena = {.limit = 256 << 20};
static WHOLE_PAGES struct holding *buckets[1 << BUCKET_BITS];
static struct holding *allocations;
static uint64_t build_count, unset_user_events;

static struct holding **link_to(enum trace_object type, uint64_t handle)
{
    struct holding **link = &buckets[spread(handle, BUCKET_BITS)];
    while (*link && ((*link)->object.address != handle || (*link)->object.type != type))
        link = &(*link)->next;
    return link;
}

struct holding *inventory_find(enum trace_object type, uint64_t handle)
{
    return *link_to(type, handle);
}

const struct holding *inventory_resolve(uint64_t word)
{
    static const enum trace_object types[] = {TRACE_OBJECT_MEMORY, TRACE_OBJECT_SAMPLER,
                                              TRACE_OBJECT_ALLOCATION};
    if (word < LOWEST_ADDRESS)
        return NULL;
    const struct holding *found = NULL;
    for (size_t i = 0; i < sizeof types / sizeof *types && !found; i++)
        found = inventory_find(types[i], word);
    for (const struct holding *block = allocations; block && !found; block = block->later)
        if (word - block->subject.handle < block->subject.size)
            found = block;
    return found;
}

const struct holding *inventory_first_allocation(void)
{
    return allocations;
}

bool inventory_has_unset_user_event(void)
{
    return unset_user_events;
}

void inventory_add_word(struct holding *holding, uint64_t word)
{
    uint64_t *grown = arena_grow(&arena, holding->words, &holding->word_capacity,
                                 holding->word_count + 1, sizeof *grown);
    if (!grown)
        return;
    holding->words = grown;
    grown[holding->word_count++] = word;
}

static void forget(enum trace_object type, uint64_t handle)
{
    struct holding **link = link_to(type, handle), *holding = *link;
    if (!holding)
        return;
    *link = holding->next;
    unset_user_events -= type == TRACE_OBJECT_EVENT;
    if (holding->link_to_self && (*holding->link_to_self = holding->later))
        holding->later->link_to_self = holding->link_to_self;
    arena_give(&arena, holding->words, holding->word_capacity * sizeof *holding->words);
    arena_give(&arena, holding, sizeof *holding);
}

static struct holding *add(struct trace_handle object)
{
    forget(object.type, object.address);
    struct holding *holding = object.address ? arena_take(&arena, sizeof *holding) : NULL;
    if (holding) {
        holding->object = object;
        holding->references = 1;
        unset_user_events += object.type == TRACE_OBJECT_EVENT;
        *link_to(object.type, object.address) = holding;
    }
    return holding;
}

static struct subject subject_of_memory(uint64_t handle, const struct trace_memory *memory)
{
    if (memory->kind == TRACE_PIPE || memory->mip_levels > 1)
        return (struct subject){0};
    if (memory->kind != TRACE_IMAGE)
        return (struct subject){.kind = CAPTURE_BUFFER, .handle = handle, .size = memory->size};
    /* The layers take the first axis that is left. */
    uint64_t layers = memory->layers ? memory->layers : 1;
    uint64_t rows = memory->height ? memory->height : layers;
    uint64_t slices = memory->depth ? memory->depth : memory->height ? layers : 1;
    return (struct subject){.kind = CAPTURE_IMAGE,
                            .handle = handle,
                            .size = memory->pixel_size * memory->width * rows * slices,
                            .extent = {memory->width, rows, slices}};
}

static void describe_allocation(struct holding *holding, const struct trace_record *record)
{
    const struct trace_create *create = &record->create;
    bool is_usm = create->allocation.kind >= TRACE_USM_HOST;
    /* The blocks of other extensions are copied and freed by other functions. */
    if (is_usm ? !strstr(record->function, "INTEL") : strcmp(record->function, "clSVMAlloc") != 0)
        return;
    holding->subject = (struct subject){.kind = is_usm ? CAPTURE_USM : CAPTURE_SVM,
                                        .handle = create->object.address,
                                        .size = create->allocation.size,
                                        .context = create->context};
    holding->indirect_kinds = is_usm ? 1U << create->allocation.kind : 0;
    if ((holding->later = allocations))
        allocations->link_to_self = &holding->later;
    holding->link_to_self = &allocations;
    allocations = holding;
}

static void inherit(struct holding *holding, const struct holding *original)
{
    holding->code = original->code;
    holding->indirect_kinds = original->indirect_kinds;
    for (uint32_t i = 0; original != holding && i < original->word_count; i++)
        inventory_add_word(holding, original->words[i]);
}

static void describe_kernel(struct holding *holding, const struct trace_kernel *kernel)
{
    const struct holding *program = inventory_find(TRACE_OBJECT_PROGRAM, kernel->program);
    const struct holding *original = inventory_find(TRACE_OBJECT_KERNEL, kernel->original);
    if (original)
        inherit(holding, original);
    else
        holding->code =
            XXH3_64bits_withSeed(kernel->name.data, kernel->name.size, program ? program->code : 0);
}

/* One that is remapped has the original as its one use. */
static void describe_command_buffer(struct holding *holding, const struct trace_record *record)
{
    const struct trace_words *queues = &record->create.queues;
    const struct holding *original =
        record->use_count ? inventory_find(TRACE_OBJECT_COMMAND_BUFFER, record->uses->address)
                          : NULL;
    holding->queue = queues->count ? queues->items[0] : 0;
    holding->has_several_queues = queues->count > 1;
    if (original)
        inherit(holding, original);
}

/* Of events, only user events are held here, and only until they are set. */
static bool is_followed(enum trace_object type)
{
    return type != TRACE_OBJECT_EVENT && type != TRACE_OBJECT_QUEUE && type != TRACE_OBJECT_CONTEXT;
}

static void follow_creation(const struct trace_record *record)
{
    const struct trace_create *create = &record->create;
    enum trace_object type = create->object.type;
    bool is_user_event = type == TRACE_OBJECT_EVENT && create->is_user_event;
    struct holding *holding = is_followed(type) || is_user_event ? add(create->object) : NULL;
    if (!holding)
        return;
    if (type == TRACE_OBJECT_MEMORY)
        holding->subject = subject_of_memory(create->object.address, &create->memory);
    else if (type == TRACE_OBJECT_SAMPLER)
        holding->subject =
            (struct subject){.kind = CAPTURE_SAMPLER, .handle = create->object.address};
    else if (type == TRACE_OBJECT_ALLOCATION)
        describe_allocation(holding, record);
    else if (type == TRACE_OBJECT_KERNEL)
        describe_kernel(holding, &create->kernel);
    else if (type == TRACE_OBJECT_COMMAND_BUFFER)
        describe_command_buffer(holding, record);
}

static void follow_build(const struct trace_build *build)
{
    struct holding *program = inventory_find(TRACE_OBJECT_PROGRAM, build->program);
    if (program || (program = add((struct trace_handle){TRACE_OBJECT_PROGRAM, build->program})))
        program->code = ++build_count;
}

static uint32_t indirect_kind_of(uint32_t parameter)
{
    return parameter == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL     ? 1 << TRACE_USM_HOST
           : parameter == CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL ? 1 << TRACE_USM_DEVICE
           : parameter == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL ? 1 << TRACE_USM_SHARED
                                                                           : 0;
}

static void follow_exec_info(const struct trace_set_exec_info *info)
{
    struct holding *kernel = inventory_find(TRACE_OBJECT_KERNEL, info->kernel);
    if (!kernel)
        return;
    kernel->indirect_kinds &= ~indirect_kind_of(info->parameter);
    if (info->values.count && info->values.items[0])
        kernel->indirect_kinds |= indirect_kind_of(info->parameter);
    if (info->parameter != CL_KERNEL_EXEC_INFO_SVM_PTRS &&
        info->parameter != CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
        return;
    kernel->word_count = 0;
    for (size_t i = 0; i < info->values.count; i++)
        inventory_add_word(kernel, info->values.items[i]);
}

bool inventory_changes_before(const struct trace_record *record)
{
    return (record->kind == TRACE_RELEASE && is_followed(record->reference.object.type)) ||
           (record->kind == TRACE_ENQUEUE && record->enqueue.command == TRACE_FREE);
}

bool inventory_changes_after(const struct trace_record *record)
{
    return record->kind == TRACE_CREATE || record->kind == TRACE_SET_USER_EVENT ||
           (record->kind == TRACE_RETAIN && is_followed(record->reference.object.type)) ||
           record->kind == TRACE_BUILD || record->kind == TRACE_SET_EXEC_INFO;
}

void inventory_before_call(const struct trace_record *record)
{
    if (record->kind == TRACE_ENQUEUE) {
        for (size_t i = 0; i < record->enqueue.region_count; i++)
            forget(TRACE_OBJECT_ALLOCATION, record->enqueue.regions[i].base);
        return;
    }
    struct trace_handle object = record->reference.object;
    struct holding *holding = inventory_find(object.type, object.address);
    if (holding && --holding->references == 0)
        forget(object.type, object.address);
}

void inventory_after_success(const struct trace_record *record)
{
    if (record->kind == TRACE_CREATE) {
        follow_creation(record);
    } else if (record->kind == TRACE_SET_USER_EVENT) {
        forget(TRACE_OBJECT_EVENT, record->event_status.event);
    } else if (record->kind == TRACE_BUILD) {
        follow_build(&record->build);
    } else if (record->kind == TRACE_SET_EXEC_INFO) {
        follow_exec_info(&record->set_exec_info);
    } else if (record->kind == TRACE_RETAIN) {
        struct holding *holding =
            inventory_find(record->reference.object.type, record->reference.object.address);
        if (holding)
            holding->references++;
    }
}

void inventory_after_fork(void)
{
    arena_restart(&arena);
    wipe(buckets, sizeof buckets);
    allocations = NULL;
    unset_user_events = 0;
}
