#include "replay/answers.h"

#include "model/model.h"
#include "trace/attachment.h"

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

static struct trace_bytes ask_drivers(struct trace *trace)
{
    struct kernel_analyzer *kernels = kernel_analyzer_new(&(struct kernel_options){
        .follows_the_run = true, .asks_drivers = true, .asks_ahead = true, .caches = true});
    struct model *model = NEW(struct model);
    model->listen = ignore;
    model->kernels = kernels;
    for (struct trace_step step; trace_next(trace, &step);)
        if (concerns_programs(step.record))
            model_step(model, &step);
    struct trace_bytes answers = kernel_analyzer_answers(kernels);
    model_free(model);
    free(model);
    kernel_analyzer_free(kernels);
    return answers;
}

char *answers_keep(const char *path)
{
    char *error = NULL;
    struct trace *trace = trace_open(path, &error);
    if (!trace)
        return error;
    struct trace_bytes answers = ask_drivers(trace);
    trace_close(trace);
    if (answers.size)
        error = attachment_add(path, answers);
    free((void *)answers.data);
    return error;
}
