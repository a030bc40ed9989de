/* The few calls around each finding, and the edges among them: all that the HTML report draws. */
#ifndef CLRACE_REPORT_HTML_NEIGHBOURHOOD_H
#define CLRACE_REPORT_HTML_NEIGHBOURHOOD_H

#include "model/graph.h"
#include "report/core/symbols.h"

#include <jansson.h>

/* Begins a walk that picks them out of a graph. The findings must stay where they are. */
struct drawing_walk *neighbourhood_begin(struct finding *const *findings, size_t count,
                                         uint64_t commands_before);
struct graph_visitor neighbourhood_visitor(struct drawing_walk *walk);
/* The nodes and edges for the finding with that index; NULL if the graph ended before it. */
json_t *neighbourhood_describe(const struct drawing_walk *walk, size_t index,
                               struct symbols *symbols);
void neighbourhood_end(struct drawing_walk *walk);

#endif
