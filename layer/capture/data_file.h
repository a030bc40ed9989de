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

/* Once there has been a room. It stays mapped. */
struct capture_file_header *data_file_header(void);

/* For a capture of `size` bytes: a planned head of zeros, and its id. */
struct room data_file_take_head(uint32_t piece_count, uint64_t size, uint64_t *id);
struct room data_file_take_room(uint64_t size);
/* Its contents stay on file, but it may lose its memory. */
void data_file_set_aside(struct room *room);
/* The room is used again. */
void data_file_give_back(struct room room);
/* The same for a head whose id is in the trace. */
void data_file_recycle_head(struct room room);

/* The bytes of the rooms that have not been given back. */
uint64_t data_file_size(void);
/* Frees the disk space of rooms that wait to be used again. */
void data_file_trim(void);
void data_file_after_fork(void);

#endif
