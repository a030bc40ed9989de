/* The sites of a finding, and their stacks, as JSON values. */
#ifndef CLRACE_REPORT_FORMATS_JSON_SITES_H
#define CLRACE_REPORT_FORMATS_JSON_SITES_H

#include "finding/finding.h"

#include <jansson.h>

json_t *json_from_stack(const struct stack *stack, bool with_excerpts);
json_t *json_from_sites(const struct finding *finding, bool with_excerpts);
/* These give NULL if the finding has none. */
json_t *json_from_storage(const struct finding *finding);
json_t *json_from_shape(const struct launch_shape *shape);

#endif
