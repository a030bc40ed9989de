#include "report/core/fingerprint.h"

#include "base/words.h"
#include "finding/essence.h"

#include <glib.h>
#include <string.h>

static void append_identity(GString *text, const struct frame *frame)
{
    const char *path = frame->file ? frame->file : frame->module;
    g_string_append_printf(text, "\n%s\n%s\n", frame->function ? frame->function : "",
                           path ? words_file_name(path) : "");
    for (const char *code = frame->excerpt ? excerpt_text(frame->excerpt) : ""; *code; code++)
        if (*code != ' ')
            g_string_append_c(text, *code);
}

static char *identify_site(const struct finding_site *site)
{
    GString *text = g_string_new(site->call);
    g_string_append_printf(text, "\n%s", site->kernel ? site->kernel : "");
    struct arena arena = {0};
    struct essence essence = essence_of(site->stack, &arena);
    const struct frame *frame;
    for (size_t i = 0; (frame = stack_own_frame(&essence.stack, i)); i++)
        append_identity(text, frame);
    arena_free(&arena);
    struct frame source = site_source_as_given(site);
    if (site->stack->count == 0)
        append_identity(text, &source);
    return g_string_free(text, FALSE);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *fingerprint_of(const struct finding *finding)
{
    char **parts = alloc_zeroed(finding->sites.count + 2, sizeof *parts);
    parts[0] = alloc_string(rule_name(finding->rule));
    for (size_t i = 0; i < finding->sites.count; i++)
        parts[i + 1] = identify_site(&finding->sites.items[i]);
    qsort(parts + 1, finding->sites.count, sizeof *parts, compare_texts);
    char *identity = g_strjoinv("\n\n", parts);
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_free(identity);
    g_strfreev(parts);
    return hash;
}
