#include "report/html/kernel_sources.h"

#include "report/core/revisit.h"

#include <string.h>

typedef ARRAY(struct finding_site *) site_list;

static bool adopt(struct finding_site *site, const struct excerpt *wider)
{
    bool agrees = wider && strcmp(excerpt_text(wider), excerpt_text(site->source.excerpt)) == 0;
    if (agrees)
        site->source.excerpt = wider;
    return agrees;
}

static bool quote_file(struct report *report, const struct file_search *search,
                       struct finding_site *site)
{
    char *path = search_source(search, site->source.path);
    bool is_quoted =
        path && adopt(site, excerpt_from_file(&report->arena, path, site->source.line));
    free(path);
    return is_quoted;
}

static void quote_program(struct report *report, struct trace_bytes code, struct finding_site *site)
{
    struct arena scratch = {0};
    if (adopt(site, excerpt_from_text(&scratch, code.data, code.size, site->source.line)))
        arena_absorb(&report->arena, &scratch);
    arena_free(&scratch);
}

/* The last program before the launch that fits is the likeliest to be its own. */
static void quote_programs(struct report *report, size_t process, const site_list *sites)
{
    uint64_t last_ns = 0;
    ARRAY_FOREACH (site, sites)
        last_ns = (*site)->time_ns > last_ns ? (*site)->time_ns : last_ns;
    struct revisit revisit;
    if (!sites->count || !revisit_open(&revisit, report, process))
        return;
    for (struct trace_step step;
         trace_next(revisit.trace, &step) && step.record->entry_ns <= last_ns;) {
        const struct trace_create *create = &step.record->create;
        if (!step.returns || step.record->kind != TRACE_CREATE ||
            create->object.type != TRACE_OBJECT_PROGRAM ||
            create->program.origin != TRACE_FROM_SOURCE)
            continue;
        ARRAY_FOREACH (site, sites)
            if (step.record->entry_ns < (*site)->time_ns)
                quote_program(report, create->program.code, *site);
    }
    revisit_close(&revisit);
}

void kernel_sources_quote(struct report *report)
{
    struct file_search *search = search_new(report->search_paths, report->search_path_count);
    size_t count = report->processes.count;
    site_list *in_programs = alloc_zeroed(count, sizeof *in_programs);
    ARRAY_FOREACH (finding, &report->findings) {
        ARRAY_FOREACH (site, &finding->sites)
            if (site->source.excerpt && !quote_file(report, search, site) && count &&
                !site->string_line)
                ARRAY_PUSH(&in_programs[finding->process], site);
    }
    for (size_t process = 0; process < count; process++) {
        quote_programs(report, process, &in_programs[process]);
        ARRAY_FREE(&in_programs[process]);
    }
    free(in_programs);
    search_free(search);
}
