#include "report/formats/json_values.h"

#include "base/alloc.h"

json_t *json_from_unsigned(uint64_t number)
{
    return json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number);
}

json_t *json_from_text(char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    free(text);
    return value;
}

void json_print(json_t *value, FILE *stream)
{
    if (!value)
        alloc_failed();
    json_dumpf(value, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(value);
}

json_t *json_from_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(texts[i]));
    return array;
}
