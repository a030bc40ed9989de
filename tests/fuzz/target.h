/* Reads and analyses a trace made from any bytes. An input that starts like a trace file is one;
 * any other is a recipe for records that are well formed and make no sense. */
#ifndef CLRACE_TESTS_FUZZ_TARGET_H
#define CLRACE_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the trace of a recipe. */
void generate_trace(const char *path, const uint8_t *recipe, size_t size);

/* Over all inputs so far. */
extern size_t fuzz_finding_count, fuzz_step_count, fuzz_capture_count;
/* Make the checksums of a trace fit, and those of the first capture of a data file. */
void reseal_trace(void *bytes, size_t size);
void reseal_data(void *bytes, size_t size);

#endif
