#include "symbols/homes.h"

#include "symbols/shelf.h"

#include <glib.h>

struct homes {
    const struct file_search *search;
    const char *const *search_paths;
    size_t search_path_count;
    struct source_shelf *shelf;
    GHashTable *programs; /* struct sought_program, by the address of its text */
    size_t far_searches;
};

struct sought_program {
    struct gist gist;
    GHashTable *lines; /* struct sought_line, by number */
};

enum search_reach {
    REACH_FILES_READ,
    REACH_CALLERS,
    REACH_SEARCH_PATHS,
    REACH_CALLERS_FOLDERS,
    REACH_HERE,
    REACH_COUNT
};

struct sought_line {
    struct shelf_match best;
    enum search_reach next;
};

static void free_program(void *block)
{
    struct sought_program *program = block;
    gist_free(&program->gist);
    g_hash_table_destroy(program->lines);
    free(program);
}

struct homes *homes_new(const struct file_search *search, const char *const *search_paths,
                        size_t search_path_count)
{
    struct homes *homes = NEW(struct homes);
    *homes = (struct homes){search,
                            search_paths,
                            search_path_count,
                            shelf_new(),
                            g_hash_table_new_full(NULL, NULL, NULL, free_program),
                            0};
    return homes;
}

void homes_free(struct homes *homes)
{
    g_hash_table_destroy(homes->programs);
    shelf_free(homes->shelf);
    free(homes);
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

static void search_callers(struct homes *homes, const struct stack *creation,
                           enum search_reach reach, const struct gist *program, uint32_t line,
                           struct shelf_match *best)
{
    for (const struct frame *frame = creation->frames; frame < creation->frames + creation->count;
         frame++) {
        char *path = frame->path ? search_source(homes->search, frame->path) : NULL;
        char *folder = path && (frame->is_own || frame->is_script) ? folder_around(path) : NULL;
        const char *place = reach == REACH_CALLERS ? path : folder;
        if (place)
            shelf_search(homes->shelf, place, program, line, best);
        g_free(folder);
        free(path);
    }
}

static void search_files_read(struct homes *homes, struct trace_bytes files,
                              const struct gist *program, uint32_t line, struct shelf_match *best)
{
    const char *end = (const char *)files.data + files.size, *stop;
    for (const char *name = files.data;
         name < end && (stop = memchr(name, '\0', (size_t)(end - name))); name = stop + 1) {
        char *path = search_source(homes->search, name);
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            shelf_search(homes->shelf, path, program, line, best);
        free(path);
    }
}

static void search_further(struct homes *homes, const struct source_clues *clues,
                           const struct gist *program, uint32_t line, struct sought_line *sought)
{
    enum search_reach reach = sought->next++;
    if (reach == REACH_FILES_READ)
        search_files_read(homes, clues->files_read, program, line, &sought->best);
    else if (reach == REACH_HERE)
        shelf_search(homes->shelf, ".", program, line, &sought->best);
    else if (reach == REACH_SEARCH_PATHS)
        for (size_t i = 0; i < homes->search_path_count; i++)
            shelf_search(homes->shelf, homes->search_paths[i], program, line, &sought->best);
    else
        search_callers(homes, clues->creation, reach, program, line, &sought->best);
}

static struct sought_program *program_of(struct homes *homes, struct trace_bytes text)
{
    struct sought_program *program = g_hash_table_lookup(homes->programs, text.data);
    if (!program) {
        program = NEW(struct sought_program);
        *program = (struct sought_program){gist_of(text.data, text.size),
                                           g_hash_table_new_full(NULL, NULL, NULL, free)};
        g_hash_table_insert(homes->programs, (void *)text.data, program);
    }
    return program;
}

/* Looks further afield only while nothing fits. */
const char *homes_locate(struct homes *homes, const struct source_clues *clues, uint32_t *line)
{
    struct sought_program *program = program_of(homes, clues->text);
    struct sought_line *sought = g_hash_table_lookup(program->lines, GUINT_TO_POINTER(*line));
    if (!sought)
        g_hash_table_insert(program->lines, GUINT_TO_POINTER(*line),
                            sought = NEW(struct sought_line));
    enum search_reach end = homes->far_searches >= HOMES_MAX_LINES ? REACH_CALLERS
                            : clues->seeks_far                     ? REACH_COUNT
                                                                   : REACH_CALLERS_FOLDERS;
    while (sought->next < end && !sought->best.match.letters) {
        homes->far_searches += sought->next == REACH_CALLERS;
        search_further(homes, clues, &program->gist, *line, sought);
    }
    if (!sought->best.match.line)
        return NULL;
    *line = sought->best.match.line;
    return sought->best.path;
}
