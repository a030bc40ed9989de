#include "report/html/kernel_sources.h"

#include "symbols/search.h"

#include <string.h>

static void quote_file(struct report *report, const struct file_search *search,
                       struct finding_site *site)
{
    char *path = search_source(search, site->source.path);
    const struct excerpt *wider =
        path ? excerpt_from_file(&report->arena, path, site->source.line) : NULL;
    if (wider && strcmp(excerpt_text(wider), excerpt_text(site->source.excerpt)) == 0)
        site->source.excerpt = wider;
    free(path);
}

static void quote_list(struct report *report, const struct file_search *search, finding_list *list)
{
    ARRAY_FOREACH (finding, list)
        ARRAY_FOREACH (site, &finding->sites)
            if (site->source.excerpt)
                quote_file(report, search, site);
}

void kernel_sources_quote(struct report *report)
{
    struct file_search *search = search_new(report->search_paths, report->search_path_count);
    quote_list(report, search, &report->findings);
    quote_list(report, search, &report->withdrawn);
    quote_list(report, search, &report->remarks);
    search_free(search);
}
