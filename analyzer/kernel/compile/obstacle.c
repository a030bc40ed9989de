#include "kernel/compile/obstacle.h"

#include "base/alloc.h"

#include <string.h>

enum { MAX_QUOTED = 300 };

bool obstacle_set(struct obstacle *obstacle, const char *remedy, const char *format, ...)
{
    if (obstacle->reason)
        return false;
    va_list arguments;
    va_start(arguments, format);
    obstacle->reason = alloc_vformat(format, arguments);
    va_end(arguments);
    obstacle->remedy = alloc_string(remedy);
    return false;
}

bool obstacle_quote(struct obstacle *obstacle, const char *remedy, const char *reason,
                    const char *diagnostics)
{
    const char *error = strstr(diagnostics, "error: "), *line = error ? error : diagnostics;
    while (line > diagnostics && line[-1] != '\n')
        line--;
    line += line == error ? strlen("error: ") : 0;
    int size = strcspn(line, "\n") < MAX_QUOTED ? (int)strcspn(line, "\n") : MAX_QUOTED;
    if (!obstacle->reason)
        obstacle->diagnostics = alloc_string(diagnostics);
    return obstacle_set(obstacle, remedy, "%s (%.*s)", reason, size, line);
}

void obstacle_free(struct obstacle *obstacle)
{
    free(obstacle->reason);
    free(obstacle->remedy);
    free(obstacle->diagnostics);
    *obstacle = (struct obstacle){0};
}
