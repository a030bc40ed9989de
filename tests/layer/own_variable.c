/* Built with LeakSanitizer, to which only the environment shows that the string is in use. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    (void)argv;
    char *entry;
    return asprintf(&entry, "CLRACE_TRACE=%d", argc) < 0 || putenv(entry);
}
