#include "cli/process/complain.h"

#include "base/alloc.h"
#include "base/words.h"

#include <stdio.h>

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain_of(alloc_vformat(format, arguments));
    va_end(arguments);
}

bool complain_of(char *error)
{
    if (!error)
        return false;
    char *line = words_inert(error);
    fprintf(stderr, "clrace: %s\n", line);
    free(line);
    free(error);
    return true;
}
