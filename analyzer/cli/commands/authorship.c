#include "cli/commands/authorship.h"

#include "base/array.h"
#include "base/files.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXAMINED_SIZE = 8192 };

#define SUMMARY "\\d+ errors?, \\d+ warnings?"
#define CALL "\\d+\\.\\d{9} thread \\d+ actor \\d+ "

/* How each format begins and ends. A log that only quotes a report matches neither way. */
static const struct {
    enum authorship authorship;
    const char *start, *end;
} signs[] = {
    {AUTHORSHIP_BASELINE, "\\A# Suppressions for clrace --suppressions\\.", ""},
    {AUTHORSHIP_REPORT,
     "\\A((error|warning|withdrawn): [a-z-]+: |note: |not checked: |unused suppression: "
     "|clrace: " SUMMARY ")",
     "(\\A|\\n)clrace: " SUMMARY "[^\\n]*\\s*\\z"},
    {AUTHORSHIP_REPORT,
     "\\A\\{\\s*\"schema\":\\s*\\d+,\\s*\"findings\":\\s*\\[\\s*(\\{\\s*\"rule\":|\\].*\"summary\":"
     "\\s*\\{\\s*\"errors\":|\\],\\s*\"withdrawn\":)",
     "\\}\\s*\\z"},
    {AUTHORSHIP_REPORT,
     "\\A\\{\\s*\"\\$schema\":[^{]*\\{\\s*\"tool\":\\s*\\{\\s*\"driver\":\\s*\\{\\s*\"name\":\\s*"
     "\"clrace\"",
     "\\}\\s*\\z"},
    {AUTHORSHIP_REPORT, "\\A<!DOCTYPE html>.*<title>clrace: " SUMMARY, "</html>\\s*\\z"},
    {AUTHORSHIP_REPORT, "\\A\\{\"traceEvents\":\\[", "\"summary\":\\s*\"" SUMMARY "[^\\n]*\\s*\\z"},
    {AUTHORSHIP_REPORT, "\\A(# [^\\n]*: process \\d+ on [^\\n]*\\n)*" CALL,
     "(\\A|\\n)(" CALL "|# )[^\\n]*\\n\\z"},
};

static bool holds(int file, off_t offset, const char *pattern)
{
    char text[EXAMINED_SIZE + 1];
    ssize_t size = pread(file, text, EXAMINED_SIZE, offset);
    text[MAX(size, 0)] = '\0';
    return g_regex_match_simple(pattern, text + files_mark_size(text, strlen(text)),
                                G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

enum authorship authorship_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return AUTHORSHIP_NONE;
    enum authorship found = AUTHORSHIP_FOREIGN;
    int file = files_open_regular(path);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (holds(file, 0, signs[i].start) &&
            holds(file, MAX(status.st_size - EXAMINED_SIZE, 0), signs[i].end))
            found = signs[i].authorship;
    close(file);
    return found;
}
