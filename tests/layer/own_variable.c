/* Built with LeakSanitizer, to which only the environment shows that the string is in use. */
#include <stdlib.h>
#include <string.h>

int main(void)
{
    char *volatile entry = strdup("CLRACE_TRACE=another");
    int status = putenv(entry);
    entry = NULL;
    return status;
}
