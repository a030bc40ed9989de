/* Files of `rule:pattern` lines, as ThreadSanitizer has them, and of the lines of baselines. A
 * zeroed list is empty. */
#ifndef CLRACE_REPORT_SUPPRESS_SUPPRESSIONS_H
#define CLRACE_REPORT_SUPPRESS_SUPPRESSIONS_H

#include "report/suppress/signature.h"

#include <stdatomic.h>

enum { SUPPRESSIONS_MAX_FILE_SIZE = 4 << 20, SUPPRESSIONS_MAX_LINE = 4096 };

enum suppression_kind {
    SUPPRESS_PATTERN, /* RULE:PATTERN */
    SUPPRESS_FINDING, /* finding:RULE:SIGNATURE */
    SUPPRESS_GAPS     /* unchecked:PATTERN */
};

struct suppression {
    enum suppression_kind kind;
    enum rule rule; /* RULE_COUNT for any */
    char *pattern, *file;
    struct signature signature;
    size_t line;
    atomic_bool is_used;
};

struct suppressions {
    ARRAY(struct suppression) lines;
    size_t finding_count; /* of the lines that name one finding */
};

/* These give NULL, or one line with the file, the line and the cause for the caller to free. */
char *suppressions_read(struct suppressions *list, const char *path);
char *suppressions_parse(struct suppressions *list, const char *path, const char *text,
                         size_t size);

/* The line without its comment, for the caller to free. */
char *suppression_format(const struct suppression *line);
void suppressions_free(struct suppressions *list);

#endif
