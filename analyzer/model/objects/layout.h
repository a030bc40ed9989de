/* Where the pixels of an image, or the rows of a rectangle, lie among bytes. */
#ifndef CLRACE_MODEL_OBJECTS_LAYOUT_H
#define CLRACE_MODEL_OBJECTS_LAYOUT_H

#include "kernel/kernel.h"

/* Without `takes_pitches` it is tightly packed. */
struct kernel_image layout_of_image(const struct trace_memory *record, bool takes_pitches);
uint64_t layout_level_size(const struct kernel_image *image);
/* `pitch` begins with the size of an element. False if the box is empty or too large. */
bool layout_box(uint64_t base, const uint64_t origin[3], const uint64_t extent[3],
                const uint64_t pitch[3], struct region *region);
/* The host's bytes that a creation copies. False if there are none. */
bool layout_copied_bytes(const struct trace_memory *record, struct region *region);
/* The host's bytes that a map gave, of an image with such pixels or of a buffer. Empty if unknown.
 */
struct region layout_mapped_view(const struct trace_enqueue *map, uint32_t pixel_size);

#endif
