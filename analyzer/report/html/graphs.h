/* Gets each entry of the page its neighbourhood: from a further pass over its trace, or from the
 * replay itself where the trace is freed as it is analysed. */
#ifndef CLRACE_REPORT_HTML_GRAPHS_H
#define CLRACE_REPORT_HTML_GRAPHS_H

#include "model/graph.h"
#include "report/html/entries.h"
#include "symbols/search.h"

/* Gives each entry that lies among calls a "graph" of nodes and edges, or else says in "undrawn"
 * why it has none. Reads each trace once at most. */
void graphs_attach(struct report *report, const page_entries *entries);

/* Gives the findings of one replay their sketches, from the latest calls that its visitor saw. */
struct sketcher *sketcher_new(struct trace *trace, struct file_search *search);
const struct graph_visitor *sketcher_visitor(const struct sketcher *sketcher);
/* Call it after every RECENT_NODES / 4 calls at most. */
void sketcher_keep_up(struct sketcher *sketcher, struct verdict *so_far);
/* Sketches the rest, and frees it. */
void sketcher_finish(struct sketcher *sketcher, struct verdict *verdict);

#endif
