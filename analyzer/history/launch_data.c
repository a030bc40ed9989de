#include "history/launch_data.h"

#include "history/unwritten.h"
#include "model/state/opencl.h"

#include <sys/param.h>
#include <xxhash.h>

/* An object on its way into a storage. */
struct piece {
    uint32_t object;
    const struct memory *memory;
    const void *bytes;
};

static void note(struct launch_data *data, const void *bytes, size_t size)
{
    data->key = XXH3_64bits_withSeed(bytes, size, data->key);
}

static void note_word(struct launch_data *data, uint64_t word)
{
    note(data, &word, sizeof word);
}

static uint32_t object_for(struct launch_data *data, struct memory *memory)
{
    for (uint32_t i = 0; i < data->memories.count; i++)
        if (data->memories.items[i] == memory)
            return i;
    ARRAY_PUSH(&data->memories, memory);
    return (uint32_t)data->memories.count - 1;
}

static uint32_t sampler_of(const struct captured_object *sampler)
{
    static const uint32_t addressings[] = {0, EXECUTE_CLAMP_TO_EDGE, EXECUTE_CLAMP, EXECUTE_REPEAT,
                                           EXECUTE_MIRRORED_REPEAT};
    uint32_t mode = sampler->addressing_mode - CL_ADDRESS_NONE;
    return (sampler->is_normalized ? EXECUTE_NORMALIZED : 0) |
           (mode < COUNT_OF(addressings) ? addressings[mode] : 0) |
           (sampler->filter_mode == CL_FILTER_LINEAR ? EXECUTE_LINEAR : EXECUTE_NEAREST);
}

static struct execute_argument value_of(const struct capture *capture,
                                        const struct kernel_argument *argument)
{
    uint64_t handle = 0;
    if (argument->size == sizeof handle)
        memcpy(&handle, argument->value, sizeof handle);
    const struct captured_object *sampler = handle ? capture_find(capture, handle) : NULL;
    if (sampler && sampler->filter_mode)
        return (struct execute_argument){.form = EXECUTE_SAMPLER, .sampler = sampler_of(sampler)};
    return (struct execute_argument){
        .form = EXECUTE_VALUE, .value = argument->value, .size = argument->size};
}

static void add_arguments(struct launch_data *data, const struct data_request *request)
{
    const struct launch *launch = request->command->launch;
    data->arguments = alloc_zeroed(launch->values.argument_count, sizeof *data->arguments);
    for (size_t i = 0; i < launch->values.argument_count; i++) {
        const struct kernel_argument *argument = &launch->values.arguments[i];
        struct execute_argument *out = &data->arguments[i];
        if (argument->form == KERNEL_ARG_VALUE)
            *out = value_of(request->capture, argument);
        else if (argument->form == KERNEL_ARG_NULL)
            *out = (struct execute_argument){.form = EXECUTE_NULL, .size = argument->size};
        else if (argument->form == KERNEL_ARG_MEMORY && launch->memories[i])
            *out = (struct execute_argument){.form = EXECUTE_OBJECT,
                                             .offset = argument->slack,
                                             .object = object_for(data, launch->memories[i])};
        const uint64_t words[] = {out->form, out->size, out->offset, out->object, out->sampler};
        note(data, words, sizeof words);
        if (out->value)
            note(data, out->value, out->size);
    }
}

/* Those that pointers in memory may lead to, and the variables that have changed. */
static void add_other_objects(struct launch_data *data, const struct data_request *request)
{
    ARRAY_FOREACH (operand, &request->work->operands)
        if (operand->memory && (operand->memory->kind != MEMORY_VARIABLE ||
                                contents_have_changed(request->contents, operand->memory, 0)))
            object_for(data, operand->memory);
}

static struct kernel_image packed(struct kernel_image image)
{
    image.pitch[0] = image.extent[0] * image.pixel_size;
    image.pitch[1] = image.extent[1] * image.pitch[0];
    return image;
}

static uint64_t packed_size(const struct memory *memory)
{
    return memory->kind == MEMORY_IMAGE ? packed(memory->image).pitch[1] * memory->image.extent[2]
                                        : memory->size;
}

bool launch_data_keeps_layout(const struct memory *memory)
{
    return packed_size(memory) == memory->size;
}

static struct piece describe_object(struct launch_data *data, const struct data_request *request,
                                    uint32_t index)
{
    const struct memory *memory = data->memories.items[index];
    const struct captured_object *captured = capture_find(request->capture, memory->object.address);
    struct execute_object *object = &data->objects[index];
    *object = (struct execute_object){
        .size = packed_size(memory),
        .address = memory_is_allocation(memory) ? memory->object.address : 0,
        .forbids_reads = memory->flags & CL_MEM_WRITE_ONLY,
        .forbids_writes = memory->flags & CL_MEM_READ_ONLY,
        .variable = memory->kind == MEMORY_VARIABLE ? memory->object.name : NULL};
    if (memory->kind == MEMORY_IMAGE && captured)
        object->image = (struct execute_image){captured->channel_order, captured->channel_type,
                                               packed(memory->image)};
    struct piece piece = {index, memory, NULL};
    if (contents_have_changed(request->contents, memory, request->command->capture)) {
        void *bytes =
            contents_assemble(request->contents, memory, request->command->capture, captured);
        ARRAY_PUSH(&data->owned, bytes);
        note(data, bytes, bytes ? object->size : 0);
        data->lacks_contents |= !bytes;
        piece.bytes = bytes;
    } else if (captured && captured->size == object->size) {
        piece.bytes = captured->bytes;
        note_word(data, captured->hash);
    }
    const uint64_t words[] = {object->size,
                              object->address,
                              memory->flags,
                              object->image.channel_order,
                              object->image.channel_type,
                              memory->image.extent[0],
                              memory->image.extent[1],
                              !piece.bytes};
    note(data, words, sizeof words);
    return piece;
}

/* Objects of one space may share a storage. An image whose rows were packed has its own. */
static uintptr_t space_of(const struct memory *memory)
{
    return !launch_data_keeps_layout(memory) ? (uintptr_t)memory + 1
           : memory->is_on_host              ? 0
                                             : (uintptr_t)memory->root;
}

static int by_place(const void *left, const void *right)
{
    const struct memory *a = ((const struct piece *)left)->memory,
                        *b = ((const struct piece *)right)->memory;
    if (space_of(a) != space_of(b))
        return space_of(a) < space_of(b) ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static const void *assemble(struct launch_data *data, const struct piece *pieces, size_t count,
                            uint64_t size)
{
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].bytes && data->objects[pieces[i].object].size == size)
            return pieces[i].bytes;
        is_whole &= pieces[i].bytes != NULL;
    }
    if (!is_whole)
        return NULL;
    char *bytes = alloc_resize(NULL, size, 1);
    ARRAY_PUSH(&data->owned, bytes);
    for (size_t i = 0; i < count; i++) {
        const struct execute_object *object = &data->objects[pieces[i].object];
        memcpy(bytes + object->offset, pieces[i].bytes, object->size);
    }
    return bytes;
}

static struct execute_spans list_unwritten(struct launch_data *data, const struct memory *root,
                                           uint64_t first, uint64_t end)
{
    ARRAY(struct execute_span) spans = {0};
    for (size_t i = unwritten_seek(root, first);
         i < root->unwritten.count && root->unwritten.items[i].first < end; i++) {
        const struct unwritten_run *run = &root->unwritten.items[i];
        uint64_t start = MAX(run->first, first);
        ARRAY_PUSH(&spans, (struct execute_span){start - first, MIN(run->end, end) - start, 0, 1});
    }
    if (spans.count) {
        ARRAY_PUSH(&data->owned, spans.items);
        note(data, spans.items, spans.count * sizeof *spans.items);
    }
    return (struct execute_spans){spans.items, spans.count};
}

/* Takes the first piece and those that overlap it, and gives their number. */
static size_t add_storage(struct launch_data *data, const struct piece *pieces, size_t left,
                          bool follows_unwritten)
{
    const struct memory *leader = pieces->memory;
    uint64_t first = leader->offset, end = first;
    size_t count = 0;
    do {
        struct execute_object *object = &data->objects[pieces[count].object];
        object->storage = (uint32_t)data->storages.count;
        object->offset = pieces[count].memory->offset - first;
        end = MAX(end, first + object->offset + object->size);
        if (count)
            note(data, (uint64_t[]){pieces->object, pieces[count].object, object->offset},
                 3 * sizeof(uint64_t));
    } while (++count < left && space_of(pieces[count].memory) == space_of(leader) &&
             pieces[count].memory->offset < end);
    struct execute_storage storage = {.bytes = assemble(data, pieces, count, end - first),
                                      .size = end - first};
    if (follows_unwritten && launch_data_keeps_layout(leader))
        storage.uninitialized = list_unwritten(data, leader->root, first, end);
    if (storage.uninitialized.count)
        note_word(data, pieces->object);
    data->bytes += storage.size;
    ARRAY_PUSH(&data->storages, storage);
    return count;
}

void launch_data_set(struct launch_data *data, const struct data_request *request)
{
    const struct launch *launch = request->command->launch;
    const struct trace_geometry *geometry = &launch->values.geometry;
    *data = (struct launch_data){.key = (uintptr_t)launch->code};
    for (uint32_t d = 0; d < geometry->dimensions && d < 3; d++)
        note(data, (uint64_t[]){geometry->offset[d], geometry->global[d], geometry->local[d]},
             3 * sizeof(uint64_t));
    add_arguments(data, request);
    if (request->work)
        add_other_objects(data, request);
    size_t count = data->memories.count;
    data->objects = alloc_zeroed(count, sizeof *data->objects);
    struct piece *pieces = alloc_zeroed(count + 1, sizeof *pieces);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = describe_object(data, request, i);
    qsort(pieces, count, sizeof *pieces, by_place);
    for (size_t done = 0; done < count;)
        done += add_storage(data, pieces + done, count - done, request->follows_unwritten);
    free(pieces);
    data->launch = (struct execute_launch){.geometry = *geometry,
                                           .sub_group_size = request->capture->sub_group_size,
                                           .arguments = data->arguments,
                                           .argument_count = launch->values.argument_count,
                                           .objects = data->objects,
                                           .object_count = count,
                                           .storages = data->storages.items,
                                           .storage_count = data->storages.count};
}

void launch_data_clear(struct launch_data *data)
{
    ARRAY_FOREACH (block, &data->owned)
        free(*block);
    ARRAY_FREE(&data->owned);
    ARRAY_FREE(&data->storages);
    ARRAY_FREE(&data->memories);
    free(data->objects);
    free(data->arguments);
    *data = (struct launch_data){0};
}
