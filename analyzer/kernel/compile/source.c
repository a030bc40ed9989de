#include "kernel/compile/source.h"

#include "base/alloc.h"
#include "base/words.h"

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
    if (!place)
        return alloc_string("");
    struct kernel_place home = place_at_home(place, SEEK_IN_FILES_READ);
    return alloc_format(" at %s:%" PRIu32, words_file_name(home.file), home.line);
}
