/* Reads the files of /proc without a stream or malloc. */
#ifndef CLRACE_LOAN_GUARD_PROC_H
#define CLRACE_LOAN_GUARD_PROC_H

#include <stdbool.h>

/* Hands over each line until `is_last` says so, and gives whether it did. A line of more than 2,048
 * bytes ends the file. */
bool proc_find_line(const char *path, bool (*is_last)(const char *line, void *context),
                    void *context);

#endif
