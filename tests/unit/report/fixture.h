/* Reports made from verdicts that no trace stands behind. */
#ifndef CLRACE_TESTS_REPORT_FIXTURE_H
#define CLRACE_TESTS_REPORT_FIXTURE_H

#include "report/core/merge.h"
#include "report/formats/formats.h"
#include "report/html/html.h"
#include "report/suppress/baseline.h"
#include "report/suppress/hiding.h"
#include "unit.h"

#include <string.h>

/* A stack that lasts until the test program ends. Frames are "function file:line [module] [=
 * code]", separated by commas; a file ending in .py makes a script's frame, and a leading ^ a lone
 * caller.
 */
const struct stack *fixture_stack(const char *frames);

/* A memory-race error between a write and a read, to be changed at will before fixture_add. */
struct finding fixture_race(const char *write_stack, const char *read_stack);
/* Adds it as the one finding of a process of that rank. */
void fixture_add(struct report *report, struct finding finding, int32_t rank);

/* The result lasts until the test program ends, as does that of fixture_text. */
const char *fixture_write(report_writer *write, struct report *report);
char *fixture_text(const char *text);
/* A path in a folder that is removed at exit; the file holds `contents` unless that is NULL. */
const char *fixture_file(const char *name, const char *contents);

#define assert_holds(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)
#define assert_lacks(text, part) assert_string_equal(strstr(text, part) ? (text) : "", "")

#endif
