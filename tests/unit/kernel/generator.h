/* Random kernels whose behaviour OpenCL defines for any launch and any data:
 *
 *     kernel void generated(global uchar *out, global const uint *in, uint variant, uint p, uint q)
 *
 * Each variant stores only ones, within GENERATED_BYTES of `out`, and reads within GENERATED_WORDS
 * of `in`. */
#ifndef CLRACE_TESTS_KERNEL_GENERATOR_H
#define CLRACE_TESTS_KERNEL_GENERATOR_H

#include "fixture.h"

enum { GENERATED_BYTES = 16384, GENERATED_WORDS = 256 };

/* With `reads_data` false, nothing depends on `in`. The caller frees the source. */
char *generate_kernel(struct random *random, unsigned variants, bool reads_data);
/* A launch of that variant with this local size. The global size may leave a smaller last group. */
const struct kernel_launch *generate_launch(struct random *random, struct fixture_launch *launch,
                                            unsigned variant, const uint32_t local[2],
                                            bool is_ragged);

#endif
