/* Files of `rule:pattern` lines, as ThreadSanitizer has them. A zeroed list is empty. */
#ifndef CLRACE_REPORT_SUPPRESS_SUPPRESSIONS_H
#define CLRACE_REPORT_SUPPRESS_SUPPRESSIONS_H

#include "report/core/report.h"

enum { SUPPRESSIONS_MAX_FILE_SIZE = 4 << 20, SUPPRESSIONS_MAX_LINE = 4096 };

struct suppression {
    enum rule rule; /* RULE_COUNT for any */
    char *pattern, *file;
    size_t line;
};

struct suppressions {
    ARRAY(struct suppression) lines;
};

/* These give NULL, or one line with the file, the line and the cause for the caller to free. */
char *suppressions_read(struct suppressions *list, const char *path);
char *suppressions_parse(struct suppressions *list, const char *path, const char *text,
                         size_t size);

/* Removes and counts the findings that match, and lists the lines that match none. */
void suppressions_apply(const struct suppressions *list, struct report *report);
void suppressions_free(struct suppressions *list);

/* A pattern matches anywhere in a name; `*` is any text, and `^` and `$` tie it to the ends. */
bool suppression_matches(const char *pattern, const char *name);

#endif
