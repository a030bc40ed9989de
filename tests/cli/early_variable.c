/* A library whose constructor, which runs before the layer's, makes libc copy the environment. */
#include <stdlib.h>

__attribute__((constructor)) static void load(void)
{
    setenv("EARLY", "1", 1);
}
