/* The few calls around each finding, and the edges among them: all that the HTML report draws. */
#ifndef CLRACE_REPORT_HTML_NEIGHBOURHOOD_H
#define CLRACE_REPORT_HTML_NEIGHBOURHOOD_H

#include "report/formats/json.h"

/* Only this many findings get a drawing, which bounds time, memory and the file. */
enum { NEIGHBOURHOOD_MOST_FINDINGS = 500 };

/* Gives each of `findings`, which are those of json_from_report, a "graph" of nodes and edges.
 * Reads each trace once. */
void neighbourhood_attach(struct report *report, json_t *findings);

#endif
