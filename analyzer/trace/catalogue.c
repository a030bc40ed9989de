#include "trace/catalogue.h"

#include "base/sorted.h"

#include <string.h>
#include <uthash.h>

enum { MAX_LOADED_MODULES = 16384, MAX_FRAMES = 1024 };

struct catalogued_stack {
    uint32_t id;
    struct trace_stack stack;
    UT_hash_handle hh;
};

static void *take(struct catalogue *catalogue, size_t size)
{
    void *memory = allotment_take(&catalogue->allotment, catalogue->stream.decoder.source, size);
    catalogue->is_out_of_memory |= !memory;
    return memory;
}

static const char *keep_text(struct catalogue *catalogue, struct trace_bytes text)
{
    char *copy = take(catalogue, text.size + 1);
    return copy ? memcpy(copy, text.data, text.size) : "";
}

/* The position of the first loaded module that ends after `address`. */
static size_t position_after(const struct catalogue *catalogue, uint64_t address)
{
    size_t count = catalogue->loaded.count;
    return address == UINT64_MAX
               ? count
               : COUNT_BELOW(catalogue->loaded.items, count, module->end, address + 1);
}

static const struct loaded_module *loaded_at(const struct catalogue *catalogue, uint64_t address)
{
    size_t position = position_after(catalogue, address);
    if (position == catalogue->loaded.count ||
        catalogue->loaded.items[position].module->start > address)
        return NULL;
    return &catalogue->loaded.items[position];
}

bool catalogue_had_module_at(const struct catalogue *catalogue, uint64_t address, uint32_t since,
                             uint32_t until)
{
    const struct loaded_module *loaded = loaded_at(catalogue, address);
    if (loaded && (!loaded->loaded_after || loaded->loaded_after < since))
        return true;
    const struct loaded_module *gone = catalogue->unloaded.items;
    size_t count = catalogue->unloaded.count;
    for (size_t i = COUNT_BELOW(gone, count, unloaded_after, until); i < count; i++)
        if (gone[i].module->start <= address && address < gone[i].module->end &&
            gone[i].loaded_after < since)
            return true;
    return false;
}

/* `module` is NULL to leave the range empty. */
static void replace_range(struct catalogue *catalogue, uint64_t start, uint64_t end,
                          const struct trace_module *module)
{
    ARRAY_RESERVE(&catalogue->loaded, catalogue->loaded.count + 1);
    struct loaded_module *items = catalogue->loaded.items;
    size_t first = position_after(catalogue, start), after = first, added = module != NULL;
    for (; after < catalogue->loaded.count && items[after].module->start < end; after++) {
        items[after].unloaded_after = catalogue->highest_stack;
        ARRAY_PUSH(&catalogue->unloaded, items[after]);
    }
    size_t rest = catalogue->loaded.count - after;
    memmove(items + first + added, items + after, rest * sizeof *items);
    if (module)
        items[first] = (struct loaded_module){module, .loaded_after = catalogue->highest_stack};
    catalogue->loaded.count = first + added + rest;
}

static bool read_module(struct catalogue *catalogue, struct record_bytes bytes)
{
    struct catalogue_module read = {0};
    if (!decode_module(&catalogue->stream.decoder, bytes, &read) || read.start > read.end)
        return false;
    if (catalogue->loaded.count == MAX_LOADED_MODULES)
        return source_damaged(catalogue->stream.decoder.source,
                              "it has more than %d modules at once", MAX_LOADED_MODULES);
    struct trace_module *module = read.path.size ? take(catalogue, sizeof *module) : NULL;
    if (module)
        *module = (struct trace_module){keep_text(catalogue, read.path),
                                        {keep_text(catalogue, read.build_id), read.build_id.size},
                                        read.bias,
                                        read.start,
                                        read.end};
    if (catalogue->is_out_of_memory)
        return false;
    if (read.start < read.end)
        replace_range(catalogue, read.start, read.end, module);
    return true;
}

static bool read_stack(struct catalogue *catalogue, struct record_bytes bytes)
{
    struct catalogue_stack read = {0};
    if (!decode_stack(&catalogue->stream.decoder, bytes, &read) || !read.id ||
        read.addresses.count > MAX_FRAMES || read.script_count > MAX_FRAMES)
        return false;
    if (catalogue_stack(catalogue, read.id))
        return true;
    struct catalogued_stack *known =
        take(catalogue, sizeof *known + read.addresses.count * sizeof(struct trace_frame) +
                            read.script_count * sizeof(struct trace_script_frame));
    if (!known)
        return false;
    struct trace_frame *frames = (void *)(known + 1);
    struct trace_script_frame *script = (void *)(frames + read.addresses.count);
    for (size_t i = 0; i < read.addresses.count; i++) {
        uint64_t address = read.addresses.items[i];
        const struct loaded_module *loaded = loaded_at(catalogue, address);
        const struct trace_module *module = loaded ? loaded->module : NULL;
        frames[i] = (struct trace_frame){module, address - (module ? module->bias : 0)};
    }
    for (size_t i = 0; i < read.script_count; i++)
        script[i] = (struct trace_script_frame){
            keep_text(catalogue, read.script_frames[i].function),
            keep_text(catalogue, read.script_frames[i].file), read.script_frames[i].line};
    known->id = read.id;
    if (read.id > catalogue->highest_stack)
        catalogue->highest_stack = read.id;
    known->stack = (struct trace_stack){frames, read.addresses.count, read.caller_only, script,
                                        read.script_count};
    HASH_ADD(hh, catalogue->stacks, id, sizeof known->id, known);
    return true;
}

static bool read_function(struct catalogue *catalogue, struct record_bytes bytes)
{
    uint32_t number;
    struct trace_bytes name;
    if (!decode_function(&catalogue->stream.decoder, bytes, &number, &name) || !number)
        return false;
    catalogue->functions[number] = keep_text(catalogue, name);
    return true;
}

void catalogue_read(struct catalogue *catalogue, struct source *source, struct chunk *first)
{
    struct stream *stream = &catalogue->stream;
    catalogue->functions[0] = "";
    if (!first)
        return;
    if (!stream->chunk)
        stream_open(stream, source, first);
    stream_resume(stream);
    struct record_bytes bytes;
    for (unsigned tag; (tag = stream_next(stream, &bytes)) != FORMAT_END;) {
        bool valid = tag == FORMAT_FUNCTION ? read_function(catalogue, bytes)
                     : tag == FORMAT_MODULE ? read_module(catalogue, bytes)
                     : tag == FORMAT_STACK  ? read_stack(catalogue, bytes)
                                            : true;
        if (!valid || catalogue->is_out_of_memory)
            stream_damaged(stream, "has a bad field");
        decoder_reset(&stream->decoder);
    }
}

void catalogue_free(struct catalogue *catalogue, struct source *source)
{
    if (catalogue->stream.chunk)
        stream_close(&catalogue->stream);
    HASH_CLEAR(hh, catalogue->stacks);
    ARRAY_FREE(&catalogue->loaded);
    ARRAY_FREE(&catalogue->unloaded);
    allotment_empty(&catalogue->allotment, source);
}

const struct trace_stack *catalogue_stack(const struct catalogue *catalogue, uint32_t id)
{
    struct catalogued_stack *known;
    HASH_FIND(hh, catalogue->stacks, &id, sizeof id, known);
    return known ? &known->stack : NULL;
}
