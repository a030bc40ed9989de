#include "kernel/compile/source.h"

#include "base/alloc.h"
#include "base/words.h"

#include <glib.h>
#include <inttypes.h>

struct kernel_place place_at_home(const struct kernel_place *place, enum home_seeking seeking)
{
    struct kernel_place home = *place;
    const struct source_locator *locator = place->source ? place->source->locator : NULL;
    const char *file = locator && locator->locate
                           ? locator->locate(locator->context, place->source, seeking, &home.line)
                           : NULL;
    home.file = file ? file : place->file;
    return home;
}

/* Without its folders, as baselines hold such sentences. */
char *place_phrase(const struct kernel_place *place)
{
    return place ? alloc_format(" at %s:%" PRIu32, words_file_name(place->file), place->line)
                 : alloc_string("");
}

char *place_rephrase_at_home(const struct kernel_place *place, const char *sentence)
{
    if (!place)
        return alloc_string(sentence);
    struct kernel_place home = place_at_home(place, SEEK_NEARBY);
    char *given = place_phrase(place), *at_home = place_phrase(&home);
    GString *text = g_string_new(sentence);
    g_string_replace(text, given, at_home, 1);
    free(at_home);
    free(given);
    return g_string_free(text, FALSE);
}
