/* The captures that are on file. Equal contents are stored once. In a private file at level `full`,
 * the rooms of captures that the analysis has passed are used again. Everything here needs the lock
 * of capture.c. */
#ifndef CLRACE_CAPTURE_STORE_H
#define CLRACE_CAPTURE_STORE_H

#include "capture/data_file.h"

/* Begins with a capture whose copies are complete. */
void store_begin(uint32_t piece_count);
/* Gives the place of the room's first `size` bytes, or of equal ones that came before. If it keeps
 * the room, it clears `room`. */
struct capture_contents store_contents(struct room *room, uint64_t size);
/* Takes over the room of its head. */
void store_end(struct room head);

/* Gives back the rooms that the analysis no longer needs. */
void store_recycle(void);
/* Whether the analysis is far behind, and would catch up if it got as far as `time_ns`. */
bool store_is_ahead(uint64_t time_ns);
void store_after_fork(void);

#endif
