#include "cli/commands/output.h"

#include "base/files.h"
#include "cli/commands/authorship.h"
#include "cli/process/complain.h"
#include "cli/process/destination.h"
#include "cli/process/draft.h"
#include "cli/process/traces.h"

#include <clrace/place.h>
#include <clrace/rank.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_ATTEMPTS = 500, LOCK_PAUSE_US = 2000 };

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

static const char *what_would_be_lost(const char *path, const struct options *options)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    if (traces_is_trace(path) || (options->plan.trace && files_are_same(path, options->plan.trace)))
        return "a trace";
    if (is_among(path, &options->suppressions))
        return "the suppressions";
    if (is_among(path, &options->operands))
        return "an input";
    return authorship_of(path) == AUTHORSHIP_FOREIGN ? "a file that clrace did not write" : NULL;
}

static bool refuse(const struct output *output, const char *loss)
{
    complain("%s: %s would overwrite %s; choose another file", output->path, output->option, loss);
    return false;
}

static bool may_replace(const struct output *output)
{
    const char *loss = what_would_be_lost(output->path, output->options);
    return !loss || refuse(output, loss);
}

static bool fail_to_write(const struct output *output, int cause)
{
    complain("%s: cannot write: %s", *output->path ? output->path : "output", strerror(cause));
    return false;
}

/* A file that exists is not opened: the reader of a FIFO would take its closing for the end. A
 * missing one is not made either, for another run would take it for this one's report. */
static bool probe(struct output *output)
{
    const char *trace = output->options->plan.trace;
    char *folder = g_path_get_dirname(output->path);
    char *names[] = {g_canonicalize_filename(output->path, NULL),
                     g_canonicalize_filename(trace ? trace : "/", NULL)};
    bool is_trace = trace && strcmp(names[0], names[1]) == 0;
    bool exists = stat(output->path, &output->before) == 0;
    bool is_writable = exists ? access(output->path, W_OK) == 0
                              : errno == ENOENT && access(folder, W_OK | X_OK) == 0;
    int cause = errno;
    g_free(names[1]);
    g_free(names[0]);
    g_free(folder);
    if (!is_writable || S_ISDIR(output->before.st_mode))
        return fail_to_write(output, is_writable ? EISDIR : cause);
    return is_trace ? refuse(output, "a trace") : may_replace(output);
}

static bool is_regular_or_missing(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static bool name_file(struct output *output, const char *pattern)
{
    struct format_header self = {.pid = (uint32_t)getpid(), .rank = rank_of_this_process()};
    gethostname(self.host, sizeof self.host - 1);
    const char *ending = is_regular_or_missing(pattern) ? destination_rank_ending(pattern) : "";
    return (place_expand(output->path, pattern, &self) &&
            place_expand(output->path, ending, &self)) ||
           fail_to_write(output, ENAMETOOLONG);
}

static bool prepare(struct output *output, const char *path)
{
    if (strcmp(path, "-") == 0 || is_stream(path, stdout))
        output->stream = stdout;
    else if (is_stream(path, stderr))
        output->stream = stderr;
    return output->stream || (name_file(output, path) && probe(output));
}

bool output_prepare(struct output *output, const struct options *options, FILE *otherwise)
{
    *output = (struct output){.options = options, .option = "--output"};
    if (options->output)
        return prepare(output, options->output);
    output->stream = otherwise;
    return true;
}

bool output_prepare_further(struct output *output, const struct options *options, const char *path)
{
    *output = (struct output){.options = options, .option = "--also"};
    return prepare(output, path);
}

bool outputs_collide(const struct output *a, const struct output *b)
{
    if (a->stream || b->stream)
        return a->stream == b->stream;
    char *names[] = {g_canonicalize_filename(a->path, NULL),
                     g_canonicalize_filename(b->path, NULL)};
    bool are_same = g_str_equal(names[0], names[1]) || files_are_same(a->path, b->path);
    g_free(names[1]);
    g_free(names[0]);
    return are_same && is_regular_or_missing(a->path);
}

bool output_begin(struct output *output)
{
    if (output->stream == stderr)
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    if (!*output->path)
        return true;
    output->is_draft = is_regular_or_missing(output->path);
    output->stream = output->is_draft ? draft_open(output->path) : fopen(output->path, "we");
    return output->stream || fail_to_write(output, errno);
}

static bool was_written_meanwhile(const struct output *output)
{
    struct stat now;
    const struct stat *before = &output->before;
    return stat(output->path, &now) == 0 && now.st_size > 0 &&
           (now.st_ino != before->st_ino || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

/* Runs that end together take turns, by a lock on the folder. */
static bool publish(struct output *output)
{
    char *name = g_path_get_dirname(output->path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; i < LOCK_ATTEMPTS && flock(folder, LOCK_EX | LOCK_NB) && errno == EAGAIN; i++)
        g_usleep(LOCK_PAUSE_US);
    if (was_written_meanwhile(output)) {
        complain("%s was written meanwhile, so this output goes to %s.%d", output->path,
                 output->path, getpid());
        place_append(output->path, ".%d", getpid());
    }
    bool is_published = may_replace(output) && (draft_publish(output->stream, output->path) ||
                                                fail_to_write(output, errno));
    close(folder);
    g_free(name);
    return is_published;
}

bool output_finish(struct output *output)
{
    bool is_written =
        (fflush(output->stream) == 0 && !ferror(output->stream)) || fail_to_write(output, errno);
    if (is_written && output->is_draft)
        is_written = publish(output);
    if (*output->path)
        fclose(output->stream);
    output->stream = NULL;
    return is_written;
}
