#include "sample_data.h"

void sample_data_make(struct sample_data *data, uint64_t identity)
{
    enum {
        KEPT = offsetof(struct sample_data, kept),
        GIVEN_BACK = offsetof(struct sample_data, given_back)
    };
    memset(data, 0, sizeof *data);
    data->header = (struct capture_file_header){CAPTURE_MAGIC, .identity = identity};
    data->head.planned = capture_key(identity, SAMPLE_CAPTURE);
    data->head.piece_count = SAMPLE_PIECES;
    data->head.sub_group_size = 8;
    data->pieces[0] =
        (struct capture_piece){0x300, .kind = CAPTURE_SAMPLER, .sampler = {1, 0x1132, 0x1141}};
    data->pieces[1] =
        (struct capture_piece){0x100, SAMPLE_CONTENTS_SIZE, KEPT, 4, .kind = CAPTURE_BUFFER};
    data->pieces[2] = (struct capture_piece){
        0x200, SAMPLE_CONTENTS_SIZE, GIVEN_BACK, 1, CAPTURE_IMAGE, .format = {0x10b5, 0x10da}};
    memcpy(data->kept, SAMPLE_CONTENTS, SAMPLE_CONTENTS_SIZE);
    data->contents[1] = data->contents[2] =
        (struct capture_contents){XXH3_64bits(data->kept, SAMPLE_CONTENTS_SIZE), KEPT};
    data->head.described = data->head.copied = capture_sum_of_description(&data->head);
    data->head.settled = capture_sum_of_contents(&data->head);
}
