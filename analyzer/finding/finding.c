#include "finding/finding.h"

#include "base/invariant.h"
#include "base/words.h"

#include <glib.h>

void process_list_join(process_list *list, const process_list *more)
{
    ARRAY_FOREACH (process, more) {
        INVARIANT(!list->count || list->items[list->count - 1] <= *process);
        if (!list->count || list->items[list->count - 1] != *process)
            ARRAY_PUSH(list, *process);
    }
}

const char *finding_text(struct finding *finding, const char *bytes)
{
    return arena_text(&finding->arena, bytes);
}

static struct fix_call copy_call(struct finding *finding, struct fix_call call)
{
    call.noun = finding_text(finding, call.noun);
    call.queue = finding_text(finding, call.queue);
    return call;
}

static struct fix copy_fix(struct finding *finding, struct fix fix)
{
    INVARIANT(fix.kind < FIX_KIND_COUNT);
    fix.first = copy_call(finding, fix.first);
    fix.second = copy_call(finding, fix.second);
    fix.subject = finding_text(finding, fix.subject);
    return fix;
}

void finding_explain(struct finding *finding, const char *message, const char *explanation,
                     struct fix fix)
{
    finding->message = finding_text(finding, message);
    finding->explanation = finding_text(finding, explanation);
    finding->fix = copy_fix(finding, fix);
}

void finding_set_return_fix(struct finding *finding, struct fix fix)
{
    finding->return_fix = copy_fix(finding, fix);
}

struct finding_site *finding_add_site(struct finding *finding, struct finding_site site)
{
    INVARIANT(site.role && !site.source.line);
    site.role = finding_text(finding, site.role);
    site.detail = finding_text(finding, site.detail);
    site.call = finding_text(finding, site.call);
    site.kernel = finding_text(finding, site.kernel);
    site.spot.access.object = finding_text(finding, site.spot.access.object);
    site.stack = site.stack ? site.stack : &stack_empty;
    site.nearby_stack = site.nearby_stack ? site.nearby_stack : &stack_empty;
    ARRAY_PUSH(&finding->sites, site);
    return &finding->sites.items[finding->sites.count - 1];
}

void finding_set_source(struct finding *finding, const char *file, uint32_t line, const char *text)
{
    INVARIANT(finding->sites.count > 0);
    if (!line)
        return;
    struct arena *arena = &finding->arena;
    struct finding_site *site = &finding->sites.items[finding->sites.count - 1];
    file = file ? file : "kernel";
    site->source = (struct frame){.function = site->kernel,
                                  .file = arena_text(arena, file),
                                  .path = arena_copy(arena, file),
                                  .line = line,
                                  .is_own = true};
    const struct excerpt *alone = text ? excerpt_from_text(arena, text, strlen(text), 1) : NULL;
    if (alone) {
        struct excerpt excerpt = {line, line, 1, {alone->lines[0]}};
        site->source.excerpt = arena_keep(arena, alloc_copy(&excerpt, sizeof excerpt));
    }
}

void finding_quote_string(struct finding *finding, const char *text, size_t size)
{
    struct frame *source = &finding->sites.items[finding->sites.count - 1].source;
    const struct excerpt *wider =
        source->excerpt ? excerpt_from_text(&finding->arena, text, size, source->line) : NULL;
    if (wider && strcmp(excerpt_text(wider), excerpt_text(source->excerpt)) == 0)
        source->excerpt = wider;
}

void finding_move_home(struct finding *finding, const char *file, uint32_t line)
{
    struct finding_site *site = &finding->sites.items[finding->sites.count - 1];
    const struct excerpt *old = site->source.excerpt;
    if (old) {
        /* What came before the file's first line belongs to another file. */
        uint32_t before = old->line - old->first_line, kept = before < line ? before : line - 1;
        struct excerpt excerpt = {line - kept, line, old->count - (before - kept), {0}};
        memcpy(excerpt.lines, old->lines + (before - kept), excerpt.count * sizeof *excerpt.lines);
        site->source.excerpt = arena_keep(&finding->arena, alloc_copy(&excerpt, sizeof excerpt));
    }
    site->string_line = site->source.line;
    site->source.line = line;
    site->source.file = arena_text(&finding->arena, file);
    site->source.path = arena_copy(&finding->arena, file);
}

void finding_add_origin(struct finding *finding, const char *object, const struct stack *stack)
{
    const char *text = finding_text(finding, object);
    ARRAY_FOREACH (origin, &finding->origins)
        if (strcmp(origin->object, text) == 0)
            return;
    ARRAY_PUSH(&finding->origins, (struct finding_origin){text, stack});
}

size_t finding_helper_depth(const struct finding *finding, size_t site)
{
    size_t depth = 0;
    ARRAY_FOREACH (other, &finding->sites) {
        size_t shared = stack_shared_depth(finding->sites.items[site].stack, other->stack);
        depth = MAX(depth, shared);
    }
    return depth;
}

static bool is_inert(const char *text)
{
    char *inert = text ? words_inert(text) : NULL;
    bool is_same = g_strcmp0(text, inert) == 0;
    free(inert);
    return is_same;
}

bool finding_is_sound(const struct finding *finding)
{
    ARRAY_FOREACH (site, &finding->sites)
        if (!site->stack || !site->nearby_stack || !is_inert(site->role) ||
            !is_inert(site->detail) || !is_inert(site->call) || !is_inert(site->kernel))
            return false;
    return finding->rule < RULE_COUNT && finding->message && is_inert(finding->message) &&
           is_inert(finding->explanation) && finding->edge_from < finding->sites.count &&
           finding->edge_to < finding->sites.count;
}

void finding_clear(struct finding *finding)
{
    ARRAY_FREE(&finding->sites);
    ARRAY_FREE(&finding->origins);
    ARRAY_FREE(&finding->encounters);
    ARRAY_FREE(&finding->processes);
    arena_free(&finding->arena);
    *finding = (struct finding){0};
}
