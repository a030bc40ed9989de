#include "trace/printer.h"

#include "base/array.h"

#include <inttypes.h>

enum { LONGEST_TEXT = 120, LONGEST_VALUE = 32 };

static const char *const object_names[TRACE_OBJECT_COUNT] = {
    "context", "queue", "memory",  "pointer",        "program",
    "kernel",  "event", "sampler", "command_buffer", "semaphore"};

FILE *print_name(struct printer *to, const char *name)
{
    fprintf(to->out, "%s%s=", to->separator, name);
    to->separator = ", ";
    return to->out;
}

void print_address(struct printer *to, const char *name, uint64_t value)
{
    fprintf(print_name(to, name), "%#" PRIx64, value);
}

void print_number(struct printer *to, const char *name, uint64_t value)
{
    fprintf(print_name(to, name), "%" PRIu64, value);
}

void print_address_if_any(struct printer *to, const char *name, uint64_t value)
{
    if (value)
        print_address(to, name, value);
}

void print_number_if_any(struct printer *to, const char *name, uint64_t value)
{
    if (value)
        print_number(to, name, value);
}

void print_word(struct printer *to, const char *name, const char *value)
{
    fputs(value, print_name(to, name));
}

void print_handle(struct printer *to, struct trace_handle object)
{
    print_address(to, object_names[object.type], object.address);
}

void print_list(struct printer *to, const char *name, struct trace_words words)
{
    if (!words.count)
        return;
    FILE *out = print_name(to, name);
    for (size_t i = 0; i < words.count && i < PRINTER_LONGEST_LIST; i++)
        fprintf(out, "%c%#" PRIx64, i ? ' ' : '[', words.items[i]);
    if (words.count > PRINTER_LONGEST_LIST)
        fprintf(out, " and %zu more", words.count - PRINTER_LONGEST_LIST);
    fputc(']', out);
}

void print_escaped(FILE *out, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < LONGEST_TEXT; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\')
            fprintf(out, "\\%c", bytes[i]);
        else if (bytes[i] == '\n')
            fputs("\\n", out);
        else
            fprintf(out, bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\x%02x", bytes[i]);
    }
}

void print_text(struct printer *to, const char *name, struct trace_bytes bytes)
{
    if (!bytes.size)
        return;
    fputc('"', print_name(to, name));
    print_escaped(to->out, bytes.data, bytes.size);
    fputc('"', to->out);
    if (bytes.size > LONGEST_TEXT)
        fprintf(to->out, "...(%zu bytes)", bytes.size);
}

void print_value(struct printer *to, struct trace_bytes bytes)
{
    uint64_t small = 0;
    if (!bytes.size)
        return;
    if (bytes.size <= sizeof small) {
        memcpy(&small, bytes.data, bytes.size);
        print_address(to, "value", small);
        return;
    }
    FILE *out = print_name(to, "bytes");
    for (size_t i = 0; i < bytes.size && i < LONGEST_VALUE; i++)
        fprintf(out, "%02x", ((const unsigned char *)bytes.data)[i]);
    fputs(bytes.size > LONGEST_VALUE ? "..." : "", out);
}

void print_sizes(FILE *out, const uint64_t *sizes, uint32_t count, const char *separator)
{
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, "%s%" PRIu64, i ? separator : "", sizes[i]);
}

void print_execution_status(struct printer *to, int32_t status)
{
    static const char *const names[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"};
    if (status >= 0 && (size_t)status < COUNT_OF(names))
        print_word(to, "status", names[status]);
    else
        fprintf(print_name(to, "status"), "%" PRId32, status);
}
