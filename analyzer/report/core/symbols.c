#include "report/core/symbols.h"

#include "base/files.h"
#include "symbols/own_code.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>
#include <uthash.h>

typedef ARRAY(struct frame) frames;

struct known_address {
    uint64_t offset;
    frames frames;
    UT_hash_handle hh;
};

struct known_module {
    const struct trace_module *module;
    const char *path; /* inert */
    char *found;      /* the file that matches it, or NULL */
    struct debug_info *info;
    struct known_address *addresses;
    UT_hash_handle hh;
};

struct resolved_stack {
    uint64_t key;
    struct stack stack;
    UT_hash_handle hh;
};

struct symbols {
    struct trace *trace;
    struct file_search *search;
    struct report *report;
    struct known_module *modules;
    struct resolved_stack *stacks; /* kept by the report's arena */
};

struct symbols *symbols_new(struct trace *trace, struct file_search *search, struct report *report)
{
    struct symbols *symbols = NEW(struct symbols);
    *symbols = (struct symbols){.trace = trace, .search = search, .report = report};
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    for (struct known_module *known = symbols->modules; known; known = known->hh.next) {
        HASH_CLEAR(hh, known->addresses);
        debug_pool_give(search_debug_pool(symbols->search), known->info);
    }
    HASH_CLEAR(hh, symbols->modules);
    HASH_CLEAR(hh, symbols->stacks);
    free(symbols);
}

static void explain_missing_lines(struct report *report, const char *path, bool is_found)
{
    if (is_found)
        report_note(report, "%s has no debug information; build it with -g to see source lines",
                    path);
    else if (access(path, F_OK) == 0)
        report_note(report,
                    "%s was rebuilt after it was traced, so its lines are unknown; record again, "
                    "or give the old binary's folder to --search-path",
                    path);
    else
        report_note(report, "%s was not found; give its folder to --search-path to see its lines",
                    path);
}

static char *find_file(struct symbols *symbols, const struct trace_module *module, bool with_lines)
{
    /* Without a build id, age is the only sign of a rebuild. */
    if (!module->build_id.size && files_is_newer(module->path, trace_info(symbols->trace)->path))
        return NULL;
    return search_binary(symbols->search, module->path, module->build_id, with_lines);
}

static struct known_module *know_module(struct symbols *symbols, const struct trace_module *module)
{
    struct known_module *known;
    HASH_FIND_PTR(symbols->modules, &module, known);
    if (known)
        return known;
    struct arena *arena = &symbols->report->arena;
    known = arena_keep(arena, NEW(struct known_module));
    known->module = module;
    known->path = arena_text(arena, module->path);
    known->found = find_file(symbols, module, true);
    bool has_lines = known->found, is_own = frame_looks_own(&(struct frame){.module = known->path});
    if (!has_lines)
        known->found = find_file(symbols, module, false);
    if (known->found)
        known->info =
            debug_pool_take(search_debug_pool(symbols->search), arena_keep(arena, known->found));
    if (is_own && !has_lines)
        explain_missing_lines(symbols->report, module->path, known->found);
    else if (is_own && !(known->info && debug_info_is_readable(known->info)))
        report_note(symbols->report,
                    "the debug information in %s is damaged or of a kind that clrace cannot read, "
                    "so its lines are unknown",
                    known->found);
    HASH_ADD_PTR(symbols->modules, module, known);
    return known;
}

/* A file that changed after `witness` was written may no longer hold the same lines. */
static const struct excerpt *quote(struct symbols *symbols, const char *file, uint32_t line,
                                   const char *witness)
{
    char *path = search_source(symbols->search, file);
    const struct excerpt *excerpt = NULL;
    if (path && files_is_newer(path, witness))
        report_note(symbols->report, "%s is newer than the traced program, so it is not quoted",
                    path);
    else if (path)
        excerpt = excerpt_from_file(&symbols->report->arena, path, line);
    free(path);
    return excerpt;
}

static struct frame make_frame(struct symbols *symbols, struct frame frame, const char *function,
                               const char *file, const char *witness)
{
    frame.function = arena_text(&symbols->report->arena, function);
    frame.file = arena_text(&symbols->report->arena, file);
    frame.path = arena_copy(&symbols->report->arena, file);
    frame_classify(&frame);
    if (frame.is_own && file && frame.line && witness)
        frame.excerpt = quote(symbols, file, frame.line, witness);
    return frame;
}

static frames resolve_address(struct symbols *symbols, struct known_module *module, uint64_t offset)
{
    frames resolved = {0};
    struct frame frame = {.module = module->path, .offset = offset};
    if (!module->info) {
        ARRAY_PUSH(&resolved, make_frame(symbols, frame, NULL, NULL, NULL));
        return resolved;
    }
    /* The call lies just before the address that it returns to. */
    source_places places = debug_info_resolve(module->info, offset - 1);
    ARRAY_FOREACH (place, &places) {
        frame.line = place->line;
        frame.is_inlined = place + 1 < places.items + places.count;
        ARRAY_PUSH(&resolved,
                   make_frame(symbols, frame, place->function, place->file, module->found));
        free(place->function);
        free(place->file);
    }
    ARRAY_FREE(&places);
    return resolved;
}

static void append_native(struct symbols *symbols, const struct trace_frame *raw, frames *stack)
{
    if (!raw->module) {
        ARRAY_PUSH(stack, (struct frame){0});
        return;
    }
    struct known_module *module = know_module(symbols, raw->module);
    struct known_address *known;
    HASH_FIND(hh, module->addresses, &raw->offset, sizeof raw->offset, known);
    if (!known) {
        known = arena_keep(&symbols->report->arena, NEW(struct known_address));
        known->offset = raw->offset;
        known->frames = resolve_address(symbols, module, raw->offset);
        arena_keep(&symbols->report->arena, known->frames.items);
        HASH_ADD(hh, module->addresses, offset, sizeof known->offset, known);
    }
    ARRAY_FOREACH (frame, &known->frames)
        ARRAY_PUSH(stack, *frame);
}

static void append_script(struct symbols *symbols, const struct trace_script_frame *raw,
                          frames *stack)
{
    /* A trace must not be able to have any file at all copied into a report. */
    bool is_quotable = raw->file && g_str_has_suffix(raw->file, ".py");
    ARRAY_PUSH(stack, make_frame(symbols, (struct frame){.line = raw->line, .is_script = true},
                                 raw->function, raw->file,
                                 is_quotable ? trace_info(symbols->trace)->path : NULL));
}

/* The outermost frame, _start, lies in the program, and in a stripped one it has no name. */
static void disown_start_code(frames *stack)
{
    if (stack->count < 2)
        return;
    struct frame *last = &stack->items[stack->count - 1];
    if (!last->line && last[-1].module && strstr(last[-1].module, "/libc.so"))
        last->is_own = false;
}

static bool is_in_libc(const struct trace_frame *frame)
{
    return frame->module && strstr(frame->module->path, "/libc.so");
}

static const struct stack *resolve(struct symbols *symbols, uint32_t id, bool omits_libc)
{
    uint64_t key = (uint64_t)omits_libc << 32 | id;
    struct resolved_stack *known;
    HASH_FIND(hh, symbols->stacks, &key, sizeof key, known);
    if (known)
        return &known->stack;
    const struct trace_stack *raw = trace_stack(symbols->trace, id);
    frames resolved = {0};
    for (size_t i = 0; i < raw->count; i++)
        if (!omits_libc || !is_in_libc(&raw->frames[i]))
            append_native(symbols, &raw->frames[i], &resolved);
    disown_start_code(&resolved);
    for (size_t i = 0; i < raw->script_count; i++)
        append_script(symbols, &raw->script_frames[i], &resolved);
    struct arena *arena = &symbols->report->arena;
    known = arena_keep(arena, NEW(struct resolved_stack));
    known->key = key;
    known->stack =
        (struct stack){arena_keep(arena, resolved.items), resolved.count, raw->caller_only, id};
    HASH_ADD(hh, symbols->stacks, key, sizeof known->key, known);
    return &known->stack;
}

const struct stack *symbols_resolve(struct symbols *symbols, uint32_t id)
{
    return resolve(symbols, id, false);
}

const struct stack *symbols_resolve_above_libc(struct symbols *symbols, uint32_t id)
{
    return resolve(symbols, id, true);
}

char *symbols_locate(struct symbols *symbols, uint32_t id)
{
    const struct stack *resolved = symbols_resolve(symbols, id);
    return resolved->count ? stack_short_name(resolved) : NULL;
}
