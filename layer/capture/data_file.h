/* The data file, as rooms that are mapped for the driver to copy into. The file is made when the
 * first is needed. Everything here needs the lock of capture.c. */
#ifndef CLRACE_CAPTURE_DATA_FILE_H
#define CLRACE_CAPTURE_DATA_FILE_H

#include <clrace/capture.h>

struct room {
    void *memory; /* NULL for no room */
    uint64_t offset, size;
};

/* Removes the data of the trace that this one has replaced. */
void data_file_start(void);

/* A planned head of zeros that stays mapped, with its offset; or NULL. */
struct capture_head *data_file_take_head(uint32_t piece_count, uint64_t *offset);
struct room data_file_take_room(uint64_t size);
/* The room is used again. */
void data_file_give_back(struct room room);

/* Gives the place of the room's first `size` bytes, or of equal ones that came before. */
struct capture_contents data_file_identify(struct room room, uint64_t size);
/* The room's contents stay on file for good. */
void data_file_keep(struct room room);

/* The bytes of all heads, and of the rooms that have not been given back. */
uint64_t data_file_size(void);
/* Frees the disk space of rooms that wait to be used again. */
void data_file_trim(void);
void data_file_after_fork(void);

#endif
