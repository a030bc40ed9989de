/* Text files that the build puts into the executable: the rules' pages and the HTML report. */
#ifndef CLRACE_REPORT_CORE_EMBEDDED_H
#define CLRACE_REPORT_CORE_EMBEDDED_H

struct embedded_file {
    const char *name, *text;
};

/* Ends with a NULL name. */
extern const struct embedded_file embedded_files[];

/* By the file's name without folders; "" if there is none. */
const char *embedded_text(const char *name);

#endif
