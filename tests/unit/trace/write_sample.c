/* write_sample_trace FILE: writes the sample trace, and its data file beside it. */
#include "sample_data.h"
#include "samples.h"

#include <err.h>
#include <limits.h>

int main(int count, char **arguments)
{
    if (count != 2)
        errx(2, "usage: %s FILE", arguments[0]);
    samples_write(arguments[1]);
    struct format_header header;
    FILE *trace = fopen(arguments[1], "re");
    if (!trace || fread(&header, sizeof header, 1, trace) != 1 || fclose(trace) != 0)
        err(1, "%s", arguments[1]);
    struct sample_data data;
    sample_data_make(&data, checksum_identity(&header));
    char path[PATH_MAX];
    FILE *file = capture_path(path, sizeof path, arguments[1], NULL, 0) ? fopen(path, "we") : NULL;
    if (!file || fwrite(&data, sizeof data, 1, file) != 1 || fclose(file) != 0)
        err(1, "%s", path);
    return 0;
}
