/* The data file that goes with the sample trace. Like that, it never changes once released. */
#ifndef CLRACE_TESTS_SAMPLE_DATA_H
#define CLRACE_TESTS_SAMPLE_DATA_H

#include <clrace/capture.h>

enum { SAMPLE_CAPTURE = CAPTURE_FIRST_OFFSET, SAMPLE_PIECES = 3, SAMPLE_CONTENTS_SIZE = 16 };
#define SAMPLE_CONTENTS "sixteen of bytes"

/* One capture of a sampler, a buffer, and an image with the same contents. */
struct sample_data {
    struct capture_file_header header;
    char unused[SAMPLE_CAPTURE - sizeof(struct capture_file_header)];
    struct capture_head head;
    struct capture_piece pieces[SAMPLE_PIECES];
    struct capture_contents contents[SAMPLE_PIECES];
    char kept[SAMPLE_CONTENTS_SIZE], given_back[SAMPLE_CONTENTS_SIZE];
};

void sample_data_make(struct sample_data *data, uint64_t identity);

#endif
