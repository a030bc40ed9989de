#include "kernel/execute/protocol/messages.h"

enum { STORAGE_ALIGNMENT = 256 };

static void code_spans(struct wire *wire, const struct execute_spans *spans)
{
    WIRE_ITEMS(wire, spans->items, spans->count);
}

static void code_place(struct wire *wire, const struct kernel_place *const *place)
{
    if (WIRE_ITEMS(wire, *place, 1))
        wire_text(wire, &(*place)->file);
}

void messages_request(struct wire *wire, struct execute_request *request)
{
    const struct execute_launch *launch = &request->launch;
    wire_root(wire, request, sizeof *request);
    wire_text(wire, &request->function);
    for (size_t i = 0, n = WIRE_ITEMS(wire, request->modules, request->module_count); i < n; i++)
        WIRE_ITEMS(wire, request->modules[i].bitcode, request->modules[i].size);
    for (size_t i = 0, n = WIRE_ITEMS(wire, launch->arguments, launch->argument_count); i < n; i++)
        if (launch->arguments[i].form == EXECUTE_VALUE)
            wire_items(wire, &launch->arguments[i].value, launch->arguments[i].size, 1);
    for (size_t i = 0, n = WIRE_ITEMS(wire, launch->objects, launch->object_count); i < n; i++)
        wire_text(wire, &launch->objects[i].variable);
    for (size_t i = 0, n = WIRE_ITEMS(wire, launch->storages, launch->storage_count); i < n; i++)
        code_spans(wire, &launch->storages[i].uninitialized);
}

static void code_hazard(struct wire *wire, const struct execute_hazard *hazard)
{
    wire_text(wire, &hazard->target.name);
    for (size_t i = 0; i < COUNT_OF(hazard->events); i++) {
        wire_text(wire, &hazard->events[i].function);
        code_place(wire, &hazard->events[i].place);
    }
}

static void code_output(struct wire *wire, const struct execute_output *output)
{
    wire_text(wire, &output->variable);
    wire_items(wire, &output->bytes, output->size, 1);
    code_spans(wire, &output->unset.spans);
    wire_text(wire, &output->unset.source.name);
    code_place(wire, &output->unset.place);
}

void messages_reply(struct wire *wire, struct execute_result *result, size_t object_count)
{
    wire_root(wire, result, sizeof *result);
    wire_text(wire, &result->unchecked);
    wire_text(wire, &result->remedy);
    code_place(wire, &result->long_loop);
    for (size_t i = 0, n = WIRE_ITEMS(wire, result->hazards, result->hazard_count); i < n; i++)
        code_hazard(wire, &result->hazards[i]);
    for (size_t i = 0, n = WIRE_ITEMS(wire, result->footprints, object_count); i < n; i++)
        for (size_t action = 0; action < COUNT_OF(result->footprints->touched); action++) {
            code_spans(wire, &result->footprints[i].touched[action]);
            code_place(wire, &result->footprints[i].places[action]);
        }
    for (size_t i = 0, n = WIRE_ITEMS(wire, result->outputs, result->output_count); i < n; i++)
        code_output(wire, &result->outputs[i]);
}

uint64_t messages_storage_end(uint64_t start, const struct execute_storage *storage)
{
    return start + storage->size + -storage->size % STORAGE_ALIGNMENT;
}
