#include "base/invariant.h"

#include <stdio.h>
#include <stdlib.h>

void invariant_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "clrace: %s:%d: broken invariant: %s\n", file, line, condition);
    abort();
}
