#include "report/core/homes.h"

#include "report/core/revisit.h"
#include "symbols/shelf.h"

#include <glib.h>
#include <xxhash.h>

/* A site that lies in a program's string, and what each program that fits it says of its home. */
struct homeless {
    struct finding_site *site;
    uint64_t before_ns;
    struct shelf_match home;
    const struct excerpt *context;
    bool is_disputed;
};

typedef ARRAY(struct homeless) homeless_list;

struct home_search {
    struct report *report;
    struct revisit revisit;
    struct source_shelf *shelf;
    GHashTable *answers; /* struct shelf_match, by a hash of the program and the line */
};

static void add_homeless(homeless_list *list, const finding_list *findings, size_t process)
{
    ARRAY_FOREACH (finding, findings) {
        uint64_t last_ns = 0;
        ARRAY_FOREACH (site, &finding->sites)
            last_ns = MAX(last_ns, site->time_ns);
        ARRAY_FOREACH (site, &finding->sites)
            if (finding->process == process && site->kernel && site->source.excerpt &&
                g_str_equal(site->source.path, SOURCE_STRING_NAME))
                ARRAY_PUSH(list, (struct homeless){.site = site, .before_ns = last_ns});
    }
}

/* A Python package keeps its kernels anywhere within it. */
static char *folder_around(const char *path)
{
    char *folder = g_path_get_dirname(path);
    for (;;) {
        char *parent = g_path_get_dirname(folder), *mark = alloc_format("%s/__init__.py", parent);
        bool is_within = !g_str_equal(parent, folder) && g_file_test(mark, G_FILE_TEST_EXISTS);
        free(mark);
        g_free(is_within ? folder : parent);
        if (!is_within)
            return folder;
        folder = parent;
    }
}

enum search_reach {
    REACH_CALLERS,
    REACH_SEARCH_PATHS,
    REACH_CALLERS_FOLDERS,
    REACH_HERE,
    REACH_COUNT
};

static void search_callers(struct home_search *search, const struct stack *creation,
                           enum search_reach reach, const struct gist *program, uint32_t line,
                           struct shelf_match *best)
{
    for (const struct frame *frame = creation->frames; frame < creation->frames + creation->count;
         frame++) {
        char *path = frame->path ? search_source(search->revisit.search, frame->path) : NULL;
        char *folder = path && (frame->is_own || frame->is_script) ? folder_around(path) : NULL;
        const char *place = reach == REACH_CALLERS ? path : folder;
        if (place)
            shelf_search(search->shelf, place, program, line, best);
        g_free(folder);
        free(path);
    }
}

/* Looks further afield only while nothing fits. */
static struct shelf_match search_home(struct home_search *search,
                                      const struct trace_record *creation, uint32_t line)
{
    const struct trace_bytes *code = &creation->create.program.code;
    const struct stack *stack = symbols_resolve(search->revisit.symbols, creation->stack);
    struct gist program = gist_of(code->data, code->size);
    struct shelf_match best = {0};
    for (enum search_reach reach = 0; reach < REACH_COUNT && !best.match.letters; reach++) {
        if (reach == REACH_HERE)
            shelf_search(search->shelf, ".", &program, line, &best);
        else if (reach == REACH_SEARCH_PATHS)
            for (size_t i = 0; i < search->report->search_path_count; i++)
                shelf_search(search->shelf, search->report->search_paths[i], &program, line, &best);
        else
            search_callers(search, stack, reach, &program, line, &best);
    }
    gist_free(&program);
    return best;
}

static struct shelf_match home_of(struct home_search *search, const struct trace_record *creation,
                                  uint32_t line)
{
    const struct trace_bytes *code = &creation->create.program.code;
    uint64_t key = XXH3_64bits_withSeed(code->data, code->size, line);
    const struct shelf_match *known = g_hash_table_lookup(search->answers, &key);
    if (known || g_hash_table_size(search->answers) >= HOMES_MAX_LINES)
        return known ? *known : (struct shelf_match){0};
    struct shelf_match home = search_home(search, creation, line);
    g_hash_table_insert(search->answers, alloc_copy(&key, sizeof key),
                        alloc_copy(&home, sizeof home));
    return home;
}

/* The trace does not say which program a site is from, so all that fit it must agree. */
static void offer_program(struct home_search *search, const struct trace_record *creation,
                          struct homeless *homeless)
{
    const struct trace_bytes *code = &creation->create.program.code;
    const struct finding_site *site = homeless->site;
    struct arena scratch = {0};
    const struct excerpt *context =
        excerpt_from_text(&scratch, code->data, code->size, site->source.line);
    if (context && g_str_has_prefix(excerpt_text(context), excerpt_text(site->source.excerpt))) {
        struct shelf_match home = home_of(search, creation, site->source.line);
        if (homeless->context) {
            homeless->is_disputed |=
                home.path != homeless->home.path || home.match.line != homeless->home.match.line;
        } else {
            homeless->home = home;
            homeless->context = context;
            arena_absorb(&search->report->arena, &scratch);
        }
    }
    arena_free(&scratch);
}

static void move_home(struct arena *arena, const struct homeless *homeless)
{
    struct finding_site *site = homeless->site;
    uint32_t line = homeless->home.match.line;
    struct excerpt excerpt = {.first_line = line, .line = line};
    for (size_t i = 0; i < homeless->context->count; i++) {
        uint32_t number = homeless->context->first_line + (uint32_t)i;
        if (number + line <= site->source.line)
            continue;
        excerpt.first_line -= number < site->source.line;
        excerpt.lines[excerpt.count++] = number == site->source.line
                                             ? site->source.excerpt->lines[0]
                                             : homeless->context->lines[i];
    }
    site->string_line = site->source.line;
    site->source.line = line;
    site->source.file = arena_text(arena, homeless->home.path);
    site->source.path = arena_copy(arena, homeless->home.path);
    site->source.excerpt = arena_keep(arena, alloc_copy(&excerpt, sizeof excerpt));
}

static void search_trace(struct home_search *search, const homeless_list *list)
{
    uint64_t last_ns = 0;
    ARRAY_FOREACH (homeless, list)
        last_ns = MAX(last_ns, homeless->before_ns);
    for (struct trace_step step;
         trace_next(search->revisit.trace, &step) && step.record->entry_ns <= last_ns;) {
        const struct trace_create *create = &step.record->create;
        if (!step.returns || step.record->kind != TRACE_CREATE ||
            create->object.type != TRACE_OBJECT_PROGRAM ||
            create->program.origin != TRACE_FROM_SOURCE)
            continue;
        ARRAY_FOREACH (homeless, list)
            if (step.record->entry_ns < homeless->before_ns && !homeless->is_disputed)
                offer_program(search, step.record, homeless);
    }
}

void homes_find(struct report *report)
{
    struct home_search search = {
        .report = report,
        .shelf = shelf_new(),
        .answers = g_hash_table_new_full(g_int64_hash, g_int64_equal, free, free)};
    for (size_t process = 0; process < report->processes.count; process++) {
        homeless_list list = {0};
        add_homeless(&list, &report->findings, process);
        add_homeless(&list, &report->remarks, process);
        if (list.count && revisit_open(&search.revisit, report, process)) {
            search_trace(&search, &list);
            revisit_close(&search.revisit);
        }
        ARRAY_FOREACH (homeless, &list) {
            if (homeless->home.match.line && !homeless->is_disputed)
                move_home(&report->arena, homeless);
        }
        ARRAY_FREE(&list);
    }
    g_hash_table_destroy(search.answers);
    shelf_free(search.shelf);
}
