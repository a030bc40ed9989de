#include "replay/programs.h"

#include "model/model.h"

#include <glib.h>
#include <xxhash.h>

struct source_search {
    const char *kernel;
    source_visitor *visit;
    void *context;
    uint32_t program;
    GHashTable *seen;
};

static bool concerns_programs(const struct trace_record *record)
{
    if (record->kind == TRACE_CREATE)
        return record->create.object.type == TRACE_OBJECT_PROGRAM;
    if (record->kind == TRACE_RETAIN || record->kind == TRACE_RELEASE)
        return record->reference.object.type == TRACE_OBJECT_PROGRAM;
    return record->kind == TRACE_DEVICE || record->kind == TRACE_BUILD;
}

static void ignore(void *listener, enum notice notice, void *subject)
{
    (void)listener, (void)notice, (void)subject;
}

static void visit_if_new(void *context, const struct kernel_source *source)
{
    struct source_search *search = context;
    uint64_t hash = XXH3_64bits(source->text.data, source->text.size);
    if (g_hash_table_add(search->seen, (void *)(uintptr_t)hash))
        search->visit(search->context, search->program, source->text);
}

static void search_creation(struct source_search *search, struct model *model,
                            const struct trace_create *create)
{
    struct trace_bytes name = create->kernel.name;
    bool is_wanted = search->kernel ? create->object.type == TRACE_OBJECT_KERNEL &&
                                          name.size == strlen(search->kernel) && name.size &&
                                          !memcmp(name.data, search->kernel, name.size)
                                    : create->object.type == TRACE_OBJECT_PROGRAM;
    if (!is_wanted)
        return;
    struct trace_handle handle = {TRACE_OBJECT_PROGRAM,
                                  search->kernel ? create->kernel.program : create->object.address};
    const struct program *program = (struct program *)objects_find(&model->objects, handle);
    if (!program)
        return;
    search->program = program->object.number;
    kernel_program_visit_sources(builds_on(program->builds, NULL), visit_if_new, search);
}

/* `search` may be NULL. */
static void replay(struct trace *trace, struct kernel_analyzer *kernels,
                   struct source_search *search)
{
    struct model *model = NEW(struct model);
    model->listen = ignore;
    model->kernels = kernels;
    for (struct trace_step step; trace_next(trace, &step);) {
        if (concerns_programs(step.record) || (search && step.record->kind == TRACE_QUERY_BINARIES))
            model_step(model, &step);
        if (search && step.returns && step.record->kind == TRACE_CREATE)
            search_creation(search, model, &step.record->create);
    }
    model_free(model);
    free(model);
}

void programs_visit_sources(struct trace *trace, const char *kernel, source_visitor *visit,
                            void *context)
{
    struct kernel_analyzer *kernels = kernel_analyzer_new(&(struct kernel_options){0});
    struct source_search search = {kernel, visit, context, 0, g_hash_table_new(NULL, NULL)};
    replay(trace, kernels, &search);
    g_hash_table_destroy(search.seen);
    kernel_analyzer_free(kernels);
}

struct trace_bytes programs_ask_drivers(const char *path, char **error)
{
    struct trace *trace = trace_open(path, error);
    if (!trace)
        return (struct trace_bytes){0};
    struct kernel_analyzer *kernels = kernel_analyzer_new(&(struct kernel_options){
        .follows_the_run = true, .asks_drivers = true, .asks_ahead = true, .caches = true});
    replay(trace, kernels, NULL);
    trace_close(trace);
    struct trace_bytes answers = kernel_analyzer_answers(kernels);
    kernel_analyzer_free(kernels);
    return answers;
}
