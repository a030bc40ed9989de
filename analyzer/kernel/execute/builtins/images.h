/* Reading, sampling and writing images. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_IMAGES_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_IMAGES_H

#include "kernel/execute/state/state.h"

/* As 32-bit lanes, the item's `value` holds a colour and then the coordinates. */
enum { IMAGE_COLOUR = 0, IMAGE_COORDINATES = 4 };
enum image_query { IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_DEPTH, IMAGE_ORDER, IMAGE_TYPE };

/* Hooks. The item's taints are those of the colour. */
void images_read(struct run_item *item, const struct run_site *site, uint64_t image,
                 uint64_t sampler);
void images_write(struct run_item *item, const struct run_site *site, uint64_t image);
uint64_t images_query(struct run_item *item, const struct run_site *site, uint64_t image,
                      uint64_t query);

#endif
