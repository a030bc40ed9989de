/* Small jobs on text. Results that are not const are the caller's to free. */
#ifndef CLRACE_BASE_WORDS_H
#define CLRACE_BASE_WORDS_H

#include <stddef.h>
#include <stdint.h>

/* Any bytes as one line of UTF-8 that no terminal acts on: line ends and tabs become spaces, and
 * control and formatting characters are spelt out. */
char *words_inert(const char *bytes);
/* The columns that UTF-8 text takes on a terminal. */
size_t words_width(const char *text);
/* The ending of `noun` for that many of them: "", "s" or "es". */
const char *words_plural(const char *noun, uint64_t count);
/* "1 launch", "40 launches". */
char *words_count(uint64_t count, const char *noun);
/* "bytes 0..4095", "byte 7". `end` is one past the last. */
char *words_byte_range(uint64_t first, uint64_t end);
/* The choice that a mistyped word was probably meant to be, or NULL. */
const char *words_nearest(const char *typed, const char *const *choices, size_t count);
/* The part of a path after its last slash. */
const char *words_file_name(const char *path);
/* The part of `path` below `folder`, or NULL if it lies elsewhere. */
const char *words_path_below(const char *path, const char *folder);

#endif
