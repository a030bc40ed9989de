#include "model/objects/memory.h"

#include "model/state/opencl.h"

#include <string.h>
#include <xxhash.h>

/* Offsets and sizes stay below this, so that their sums cannot wrap. */
static const uint64_t max_extent = (uint64_t)1 << 60;

static void close_memory(struct objects *objects, struct object *object)
{
    struct memory *memory = (struct memory *)object;
    if (memory_is_allocation(memory))
        span_remove(&objects->allocations, &memory->addresses);
    ARRAY_FOREACH (range, &memory->device_ranges)
        span_remove(&objects->device_ranges, &range->span);
    ARRAY_FREE(&memory->device_ranges);
    if (object->retained > 0)
        memory_note_released(memory);
    if (memory->drop_uses)
        memory->drop_uses(memory);
}

static void destroy_memory(struct object *object)
{
    ARRAY_FREE(&((struct memory *)object)->unwritten);
    memory_drop(((struct memory *)object)->parent);
}

static const struct object_class memory_class = {sizeof(struct memory), close_memory,
                                                 destroy_memory};

void memory_note_released(struct memory *memory)
{
    INVARIANT(memory->root->live_views > 0);
    memory->root->live_views--;
}

void memory_note_revived(struct memory *memory)
{
    memory->root->live_views++;
}

static void lay_out_image(struct memory *memory, const struct trace_memory *record)
{
    memory->image = layout_of_image(record, record->parent || record->host_pointer);
    memory->level_size = layout_level_size(&memory->image);
    memory->size = memory->level_size * (record->mip_levels ? record->mip_levels : 1);
}

static size_t depth_of(const struct memory *memory)
{
    size_t depth = 0;
    for (; memory; memory = memory->parent)
        depth++;
    return depth;
}

static void place_within(struct memory *memory, struct memory *parent, uint64_t origin)
{
    enum { MAX_VIEW_DEPTH = 16 };
    if (depth_of(parent) >= MAX_VIEW_DEPTH)
        return;
    INVARIANT(parent->root->root == parent->root);
    memory->parent = memory_share(parent);
    memory->root = parent->root;
    memory->offset = parent->offset + origin;
    memory->is_on_host = parent->is_on_host;
}

/* A plane of a planar image is made from that image, but shares no pixel with the other planes. */
static bool is_plane(const struct memory *memory, const struct memory *parent)
{
    return parent->kind == MEMORY_IMAGE && (parent->image.pixel_size != memory->image.pixel_size ||
                                            parent->image.extent[0] != memory->image.extent[0] ||
                                            parent->image.extent[1] != memory->image.extent[1]);
}

static void place(struct model *model, struct memory *memory, const struct trace_memory *record,
                  struct memory *parent)
{
    static const cl_mem_flags access_flags =
        CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    struct memory *allocation =
        record->host_pointer ? memory_at(model, record->host_pointer) : NULL;
    if (parent && !is_plane(memory, parent)) {
        place_within(memory, parent, record->origin);
        if (!(memory->flags & access_flags))
            memory->flags |= parent->flags & access_flags;
        if (parent->kind == MEMORY_IMAGE) {
            memory->image = parent->image;
            memory->level_size = parent->level_size;
            memory->size = parent->size;
        }
    } else if (allocation && !allocation->is_freed) {
        place_within(memory, allocation, record->host_pointer - allocation->object.address);
    } else if (record->host_pointer && !parent) {
        memory->offset = record->host_pointer;
        memory->is_on_host = true;
    }
}

static struct memory *add(struct model *model, struct trace_handle handle)
{
    struct memory *memory = (struct memory *)objects_create(&model->objects, &memory_class, handle,
                                                            site_of(model->record));
    memory->root = memory;
    return memory;
}

static struct memory *create_object(struct model *model, const struct trace_create *create)
{
    static const enum memory_kind kinds[] = {[TRACE_BUFFER] = MEMORY_BUFFER,
                                             [TRACE_SUB_BUFFER] = MEMORY_SUB_BUFFER,
                                             [TRACE_IMAGE] = MEMORY_IMAGE,
                                             [TRACE_PIPE] = MEMORY_PIPE};
    const struct trace_memory *record = &create->memory;
    struct memory *memory = add(model, create->object);
    struct memory *parent = (struct memory *)objects_find(
        &model->objects, (struct trace_handle){TRACE_OBJECT_MEMORY, record->parent});
    memory->kind = kinds[record->kind];
    memory->flags = record->flags;
    memory->size = record->size;
    if (record->kind == TRACE_IMAGE)
        lay_out_image(memory, record);
    place(model, memory, record, parent == memory ? NULL : parent);
    if (parent && memory->root == memory) /* writes to a plane are not followed into its image */
    {
        parent->root->only_commands_write = false;
        ARRAY_FREE(&parent->root->unwritten);
    }
    return memory;
}

static struct memory *create_allocation(struct model *model, const struct trace_create *create)
{
    static const enum memory_kind kinds[] = {[TRACE_SVM_COARSE] = MEMORY_SVM_COARSE,
                                             [TRACE_SVM_FINE] = MEMORY_SVM_FINE,
                                             [TRACE_USM_HOST] = MEMORY_USM_HOST,
                                             [TRACE_USM_DEVICE] = MEMORY_USM_DEVICE,
                                             [TRACE_USM_SHARED] = MEMORY_USM_SHARED};
    uint64_t first = create->object.address, size = create->allocation.size % max_extent;
    uint64_t end = first + size < first ? UINT64_MAX : first + size;
    for (struct span *old; (old = span_find(model->objects.allocations, first, end));)
        objects_forget(&model->objects, &CONTAINER_OF(old, struct memory, addresses)->object);
    struct memory *memory = add(model, create->object);
    memory->kind = kinds[create->allocation.kind];
    memory->size = size;
    memory->shares_atomics = !create->allocation.lacks_atomics &&
                             memory->kind != MEMORY_SVM_COARSE && memory->kind != MEMORY_USM_DEVICE;
    memory->addresses = (struct span){.first = first, .end = end, .position = 1};
    span_insert(&model->objects.allocations, &memory->addresses);
    return memory;
}

/* The other functions, properties and the flags of extensions may import an object from elsewhere.
 */
static bool only_commands_write(const struct memory *memory, const struct trace_record *record)
{
    static const char *const plain[] = {"clCreateBuffer",
                                        "clCreateImage",
                                        "clCreateImage2D",
                                        "clCreateImage3D",
                                        "clCreateBufferWithProperties",
                                        "clCreateImageWithProperties"};
    if (memory_is_allocation(memory))
        return memory->kind == MEMORY_SVM_COARSE || memory->kind == MEMORY_USM_DEVICE;
    if (record->create.memory.parent || record->create.memory.has_properties ||
        record->create.memory.mip_levels > 1 || memory->is_on_host || memory->parent ||
        memory->flags & CL_MEM_USE_HOST_PTR || memory->flags > UINT16_MAX)
        return false;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (!strcmp(record->function, plain[i]))
            return true;
    return false;
}

void memory_create(struct model *model, const struct trace_create *record)
{
    struct memory *memory = record->object.type == TRACE_OBJECT_ALLOCATION
                                ? create_allocation(model, record)
                                : create_object(model, record);
    memory->offset %= max_extent;
    memory->size %= max_extent;
    memory->only_commands_write = only_commands_write(memory, model->record);
    if (memory->only_commands_write && memory->size && !(memory->flags & CL_MEM_COPY_HOST_PTR))
        ARRAY_PUSH(&memory->unwritten, (struct unwritten_run){.end = memory->size});
    memory_note_revived(memory);
}

struct memory *memory_of_variable(struct model *model, uint32_t program_number, uint64_t device,
                                  const struct kernel_variable *variable)
{
    struct trace_bytes name = {variable->name, strlen(variable->name)};
    uint64_t owner[] = {program_number, device};
    /* A made-up handle, in the half of the address space that no program has. */
    uint64_t hash = XXH3_64bits_withSeed(name.data, name.size, XXH3_64bits(owner, sizeof owner));
    struct trace_handle handle = {TRACE_OBJECT_MEMORY, hash | 1ULL << 63};
    struct memory *memory = (struct memory *)objects_find(&model->objects, handle);
    if (memory)
        return memory;
    memory = add(model, handle);
    memory->kind = MEMORY_VARIABLE;
    memory->size = variable->size;
    memory->object.name = model_intern(model, name);
    memory->object.created = (struct site){0};
    memory_note_revived(memory);
    return memory;
}

struct memory *memory_at(const struct model *model, uint64_t address)
{
    struct span *span = span_find(model->objects.allocations, address, address + 1);
    return span ? CONTAINER_OF(span, struct memory, addresses) : NULL;
}

void memory_each_allocation(const struct model *model, bool (*visit)(void *, struct span *),
                            void *context)
{
    span_search(model->objects.allocations,
                &(struct span_search){.end = UINT64_MAX, .visit = visit, .context = context});
}

bool memory_region(const struct memory *memory, const struct trace_region *given,
                   struct region *region)
{
    uint64_t pitch[3] = {1, given->row_pitch, given->slice_pitch};
    if (!memory)
        return layout_box(given->base, given->origin, given->extent, pitch, region);
    if (given->space == TRACE_IN_OBJECT) {
        *region = memory_whole(memory);
        return memory->size > 0;
    }
    if (given->space == TRACE_IN_POINTER)
        return layout_box(given->base - memory->object.address, given->origin, given->extent, pitch,
                          region);
    if (given->space == TRACE_IN_BUFFER)
        return layout_box(memory->offset, given->origin, given->extent, pitch, region);
    /* The coordinate after an image's last holds the mip level, not a place. */
    const struct kernel_image *image = &memory->image;
    uint64_t origin[3];
    for (int axis = 0; axis < 3; axis++)
        origin[axis] = image->extent[axis] > 1 ? given->origin[axis] : 0;
    return layout_box(memory->offset + given->mip_level * memory->level_size, origin, given->extent,
                      (uint64_t[]){image->pixel_size, image->pitch[0], image->pitch[1]}, region);
}
