#include "cli/output.h"

#include "cli/command.h"
#include "cli/traces.h"
#include "report/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_among(const char *path, const char *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (files_are_same(path, others[i]))
            return true;
    return false;
}

static const char *what_would_be_lost(const char *path, const struct options *options)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if (traces_is_trace(path) || (options->trace && files_are_same(path, options->trace)))
        return "a trace";
    if (is_among(path, options->suppressions.items, options->suppressions.count))
        return "the suppressions";
    return is_among(path, options->operands.items, options->operands.count) ? "an input" : NULL;
}

bool output_open(struct output *output, const struct options *options, FILE *otherwise)
{
    const char *path = options->output;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        *output = (struct output){.stream = path ? stdout : otherwise};
        return true;
    }
    *output = (struct output){.path = path,
                              .is_new = faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0};
    output->stream = fopen(path, "ae");
    if (!output->stream) {
        complain("%s: cannot write: %s", path, strerror(errno));
        return false;
    }
    const char *loss = what_would_be_lost(path, options);
    if (loss) {
        complain("%s: --output would overwrite %s; choose another file", path, loss);
        output_abandon(output);
    }
    return !loss;
}

FILE *output_begin(struct output *output)
{
    /* This fails, harmlessly, for pipes and devices. */
    if (output->path && ftruncate(fileno(output->stream), 0) != 0)
        errno = 0;
    if (output->stream == stderr)
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    return output->stream;
}

bool output_finish(struct output *output)
{
    bool is_written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (output->path && fclose(output->stream) != 0)
        is_written = false;
    if (!is_written)
        complain("%s: cannot write: %s", output->path ? output->path : "output", strerror(errno));
    output->stream = NULL;
    return is_written;
}

void output_abandon(struct output *output)
{
    if (!output->path || !output->stream)
        return;
    fclose(output->stream);
    output->stream = NULL;
    if (output->is_new)
        unlink(output->path);
}
