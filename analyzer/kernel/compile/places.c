#include "kernel/compile/places.h"

enum { MAX_LINE_SHOWN = 240 };

/* Remembers the line last read, since most places follow the one before. */
struct reader {
    const struct unit_file *file;
    bool is_renumbered;
    const char *at;
    uint32_t line;
};

static const struct unit_file *file_named(const units *list, const char *name)
{
    ARRAY_FOREACH (unit, list)
        ARRAY_FOREACH (file, &(*unit)->files)
            if (!strcmp(file->name, name))
                return file;
    return NULL;
}

static char *read_line(struct reader *reader, const struct unit_file *file, uint32_t line)
{
    if (!file->text.data)
        return NULL;
    if (reader->file != file)
        *reader = (struct reader){file, strstr(file->text.data, "#line"), file->text.data, 1};
    const char *start = file->text.data, *end = start + file->text.size;
    for (; reader->line > line; reader->line--) {
        const char *before = memrchr(start, '\n', (size_t)(reader->at - 1 - start));
        reader->at = before ? before + 1 : start;
    }
    for (; reader->line < line; reader->line++) {
        const char *after = memchr(reader->at, '\n', (size_t)(end - reader->at));
        if (!after)
            return NULL;
        reader->at = after + 1;
    }
    const char *text = reader->at + (g_str_has_prefix(reader->at, "\xef\xbb\xbf") ? 3 : 0);
    text += strspn(text, " \t");
    int size = 0;
    while (size < MAX_LINE_SHOWN && !strchr("\r\n", text[size]))
        size++;
    return reader->is_renumbered ? NULL : alloc_format("%.*s", size, text);
}

struct kernel_place *places_find(const units *list, const struct ir *ir)
{
    struct kernel_place *places = alloc_zeroed(ir->places.count, sizeof *places);
    struct reader reader = {0};
    for (size_t i = 1; i < ir->places.count; i++) {
        struct ir_place place = ir->places.items[i];
        const char *name = ir->bytes.items + place.file;
        const struct unit_file *file = file_named(list, name);
        places[i] = (struct kernel_place){file ? file->title : name, place.line,
                                          file ? read_line(&reader, file, place.line) : NULL};
    }
    return places;
}
