/* The few calls around each finding, and the edges among them: all that the HTML report draws. */
#ifndef CLRACE_REPORT_HTML_NEIGHBOURHOOD_H
#define CLRACE_REPORT_HTML_NEIGHBOURHOOD_H

#include "report/html/entries.h"

/* Only this many entries get their neighbourhood, which bounds time, memory and the file. */
enum { NEIGHBOURHOOD_MOST_FINDINGS = 500 };

/* Gives each entry that lies among calls a "graph" of nodes and edges, or else says in "undrawn"
 * why it has none. Reads each trace once. */
void neighbourhood_attach(struct report *report, const page_entries *entries);

#endif
