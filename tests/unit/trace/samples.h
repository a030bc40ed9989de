/* Records of every kind, in which every field has a value of its own somewhere. */
#ifndef CLRACE_TESTS_SAMPLES_H
#define CLRACE_TESTS_SAMPLES_H

#include "writer.h"

enum { SAMPLE_STACK = 7, SAMPLE_MODULE_START = 0x400000, SAMPLE_MODULE_END = 0x500000 };

size_t samples_count(void);
/* They come first. */
size_t samples_count_of_format_1(void);
/* In order of time. Their padding is zero. */
void samples_get(size_t index, struct trace_record *record);
/* The size of an item of the list or string that a sample points at. */
size_t samples_item_size(const void *items);

void samples_write(const char *path);

#endif
