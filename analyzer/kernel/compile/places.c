#include "kernel/compile/places.h"

#include "base/files.h"

enum { MAX_LINE_SHOWN = 240 };

struct lined_file {
    UT_hash_handle hh;
    char *name;
    uint32_t number;
    const struct source_file *file; /* NULL if only SPIR-V names it */
    const struct kernel_source *source;
    ARRAY(const char *) lines;
    ARRAY(const struct renumbering *) renumberings; /* in the order of their lines */
};

struct known_place {
    UT_hash_handle hh;
    uint64_t key;
    struct kernel_place place;
};

static void index_lines(struct lined_file *lined, const struct preprocessed *result)
{
    const char *text = lined->file->text, *end = text + lined->file->size;
    ARRAY_PUSH(&lined->lines, text + files_mark_size(text, lined->file->size));
    for (const char *at = text; at < end; at++)
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            ARRAY_PUSH(&lined->lines, at + 1);
    ARRAY_FOREACH (renumbering, &result->renumberings) {
        size_t count = lined->renumberings.count;
        if (renumbering->file == lined->file &&
            (!count || lined->renumberings.items[count - 1]->from < renumbering->from))
            ARRAY_PUSH(&lined->renumberings, renumbering);
    }
}

static struct lined_file *file_named(struct places *places, const units *list, const char *name)
{
    struct lined_file *lined;
    HASH_FIND_STR(places->files, name, lined);
    if (lined)
        return lined;
    lined = NEW(struct lined_file);
    lined->name = alloc_string(name);
    lined->number = HASH_COUNT(places->files);
    HASH_ADD_KEYPTR(hh, places->files, lined->name, strlen(name), lined);
    ARRAY_FOREACH (unit, list) {
        ARRAY_FOREACH (file, &(*unit)->translation.includes.files) {
            if (strcmp((*file)->file.alias, name) != 0)
                continue;
            lined->file = &(*file)->file;
            lined->source = (*file)->source;
            index_lines(lined, &(*unit)->translation.result);
            return lined;
        }
    }
    return lined;
}

static char *text_of_line(const struct lined_file *lined, uint32_t line)
{
    if (!line || line > lined->lines.count)
        return NULL;
    const char *text = lined->lines.items[line - 1];
    text += strspn(text, " \t");
    int size = 0;
    while (size < MAX_LINE_SHOWN && !strchr("\r\n", text[size]))
        size++;
    return alloc_format("%.*s", size, text);
}

static const struct renumbering *renumbering_at(const struct lined_file *lined, uint32_t line)
{
    size_t low = 0;
    for (size_t high = lined->renumberings.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (lined->renumberings.items[middle]->from <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? lined->renumberings.items[low - 1] : NULL;
}

const struct kernel_place *places_find(struct places *places, const units *list, const char *file,
                                       uint32_t line)
{
    const struct lined_file *lined = file_named(places, list, file);
    uint64_t key = (uint64_t)lined->number << 32 | line;
    struct known_place *known;
    TABLE_FIND(places->table, &key, known);
    if (known)
        return &known->place;
    known = NEW(struct known_place);
    known->key = key;
    known->place = (struct kernel_place){.file = lined->file ? lined->file->title : lined->name,
                                         .line = line,
                                         .source = lined->source,
                                         .text = text_of_line(lined, line)};
    const struct renumbering *renumbering = renumbering_at(lined, line);
    if (renumbering) {
        known->place.source = NULL;
        known->place.file = renumbering->title;
        known->place.line = line - renumbering->from + renumbering->to;
    }
    TABLE_ADD(places->table, key, known);
    return &known->place;
}

static void free_file(struct lined_file *lined)
{
    free(lined->name);
    ARRAY_FREE(&lined->lines);
    ARRAY_FREE(&lined->renumberings);
    free(lined);
}

static void free_place(struct known_place *known)
{
    free((char *)known->place.text);
    free(known);
}

void places_free(struct places *places)
{
    TABLE_CLEAR(places->files, free_file);
    TABLE_CLEAR(places->table, free_place);
}
