/* The JSON report as a value, for the formats that build on it. */
#ifndef CLRACE_REPORT_FORMATS_JSON_H
#define CLRACE_REPORT_FORMATS_JSON_H

#include "report/core/report.h"
#include "report/formats/json_values.h"

json_t *json_from_report(const struct report *report, bool with_excerpts);

/* NULL if none was sought. */
json_t *json_from_proof(const struct finding_proof *proof);

#endif
