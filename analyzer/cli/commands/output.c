#include "cli/commands/output.h"

#include "base/files.h"
#include "cli/commands/subcommand.h"
#include "cli/process/traces.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opening a redirected stream anew, as /dev/stderr, would empty the log that it goes to. */
static bool is_stream(const char *path, FILE *stream)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(fileno(stream), &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino &&
           (!S_ISCHR(opened.st_mode) || isatty(fileno(stream)));
}

static bool is_among(const char *path, const string_list *others)
{
    ARRAY_FOREACH (other, others)
        if (files_are_same(path, *other))
            return true;
    return false;
}

static bool holds_source(const char *path, const struct stat *status)
{
    static const char *const endings[] = {".cl",  ".clh", ".c",  ".h", ".cc",
                                          ".cpp", ".hpp", ".py", NULL};
    const char *ending = strrchr(path, '.');
    return status->st_size > 0 && ending && g_strv_contains(endings, ending);
}

/* An --output whose value was forgotten takes the program or a source, and so hides that input. */
static const char *what_would_be_lost(const char *path, const struct options *options)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if (traces_is_trace(path) || (options->plan.trace && files_are_same(path, options->plan.trace)))
        return "a trace";
    if (is_among(path, &options->suppressions))
        return "the suppressions";
    if (is_among(path, &options->operands))
        return "an input";
    char magic[SELFMAG];
    if (files_read_start(path, magic, sizeof magic) && memcmp(magic, ELFMAG, sizeof magic) == 0)
        return "a program";
    return holds_source(path, &status) ? "source code" : NULL;
}

static bool may_replace(const struct output *output)
{
    const char *loss = what_would_be_lost(output->path, output->options);
    if (loss)
        complain("%s: --output would overwrite %s; choose another file", output->path, loss);
    return !loss;
}

static bool fail_to_write(const struct output *output, int cause)
{
    complain("%s: cannot write: %s", output->path ? output->path : "output", strerror(cause));
    return false;
}

/* A file that exists is not opened: the reader of a FIFO would take its closing for the end. */
static bool probe(const struct output *output)
{
    int created = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (created >= 0) {
        bool is_free = may_replace(output);
        close(created);
        unlink(output->path);
        return is_free;
    }
    if (errno != EEXIST || (access(output->path, W_OK) != 0 && errno != ENOENT))
        return fail_to_write(output, errno);
    return g_file_test(output->path, G_FILE_TEST_IS_DIR) ? fail_to_write(output, EISDIR)
                                                         : may_replace(output);
}

bool output_prepare(struct output *output, const struct options *options, FILE *otherwise)
{
    const char *path = options->output;
    *output = (struct output){.options = options};
    if (!path)
        output->stream = otherwise;
    else if (strcmp(path, "-") == 0 || is_stream(path, stdout))
        output->stream = stdout;
    else if (is_stream(path, stderr))
        output->stream = stderr;
    else
        output->path = path;
    return !output->path || probe(output);
}

bool output_begin(struct output *output)
{
    if (output->stream == stderr)
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    if (!output->path)
        return true;
    if (!may_replace(output))
        return false;
    output->stream = fopen(output->path, "we");
    return output->stream || fail_to_write(output, errno);
}

bool output_finish(struct output *output)
{
    bool is_written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (output->path && fclose(output->stream) != 0)
        is_written = false;
    output->stream = NULL;
    return is_written || fail_to_write(output, errno);
}
