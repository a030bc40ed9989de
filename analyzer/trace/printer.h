/* Prints fields as `name=value`, in printable ASCII and cut to a readable length. */
#ifndef CLRACE_TRACE_PRINTER_H
#define CLRACE_TRACE_PRINTER_H

#include <clrace/records.h>
#include <stdio.h>

enum { PRINTER_LONGEST_LIST = 64 };

struct printer {
    FILE *out;
    const char *separator; /* before the next field; "" at first */
};

/* Begins a field, and gives the file for its value. */
FILE *print_name(struct printer *to, const char *name);
void print_address(struct printer *to, const char *name, uint64_t value);
void print_number(struct printer *to, const char *name, uint64_t value);
void print_word(struct printer *to, const char *name, const char *value);
void print_handle(struct printer *to, struct trace_handle object);
void print_execution_status(struct printer *to, int32_t status);

/* These leave out a field that is 0 or empty. */
void print_address_if_any(struct printer *to, const char *name, uint64_t value);
void print_number_if_any(struct printer *to, const char *name, uint64_t value);
void print_list(struct printer *to, const char *name, struct trace_words words);
void print_text(struct printer *to, const char *name, struct trace_bytes bytes);
/* Up to a word it reads as a number, so that a handle looks the same everywhere. */
void print_value(struct printer *to, struct trace_bytes bytes);

/* Parts of a value. */
void print_escaped(FILE *out, const unsigned char *bytes, size_t size);
void print_sizes(FILE *out, const uint64_t *sizes, uint32_t count, const char *separator);

#endif
