/* Holds the patterns of suppressions against the names in findings. */
#ifndef CLRACE_REPORT_SUPPRESS_PATTERNS_H
#define CLRACE_REPORT_SUPPRESS_PATTERNS_H

#include "report/suppress/suppressions.h"

/* Remembers what it has compared. One serves one thread, and threads may share the list. A matcher
 * that is zeroed but for `list` is ready. */
struct matcher {
    struct suppressions *list;
    struct known_name *names;
    struct arena arena;
    enum rule rule; /* of the current finding */
    bool hides;
};

/* Marks each line that matches as used. */
bool matcher_hides(struct matcher *matcher, const struct finding *finding);
void matcher_free(struct matcher *matcher);

/* A pattern matches anywhere in a name; `*` is any text, and `^` and `$` tie it to the ends. */
bool suppression_matches(const char *pattern, const char *name);

#endif
