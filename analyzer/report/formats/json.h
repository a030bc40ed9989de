/* The JSON report as a value, for the formats that build on it. */
#ifndef CLRACE_REPORT_FORMATS_JSON_H
#define CLRACE_REPORT_FORMATS_JSON_H

#include "report/core/report.h"

#include <jansson.h>

json_t *json_from_report(const struct report *report, bool with_excerpts);
/* A JSON integer, saturated at the largest that the library holds. */
json_t *json_from_unsigned(uint64_t number);
/* Takes over inert `text`; null for NULL. */
json_t *json_from_text(char *text);
/* Writes a value, indented and followed by a line end, and releases it. */
void json_print(json_t *value, FILE *stream);

/* NULL if none was sought. */
json_t *json_from_proof(const struct finding_proof *proof);

#endif
