/* Numbers and texts as JSON values. */
#ifndef CLRACE_REPORT_FORMATS_JSON_VALUES_H
#define CLRACE_REPORT_FORMATS_JSON_VALUES_H

#include <jansson.h>
#include <stdint.h>

/* A JSON integer, saturated at the largest that the library holds. */
json_t *json_from_unsigned(uint64_t number);
/* Takes over inert `text`; null for NULL. */
json_t *json_from_text(char *text);
json_t *json_from_texts(const char *const *texts, size_t count);
/* Writes a value, indented and followed by a line end, and releases it. */
void json_print(json_t *value, FILE *stream);

#endif
