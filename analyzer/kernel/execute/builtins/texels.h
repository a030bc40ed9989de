/* Texels in every format of OpenCL, to and from four channels. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_TEXELS_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_TEXELS_H

#include "kernel/execute/protocol/launch.h"

#include <stdbool.h>

/* Red, green, blue and alpha. A double holds any channel exactly. */
struct texel_colour {
    double channels[4];
};

bool texels_is_known(const struct execute_image *image);
struct texel_colour texels_decode(const struct execute_image *image, const uint8_t *bytes);
void texels_encode(const struct execute_image *image, struct texel_colour colour, uint8_t *bytes);
struct texel_colour texels_border(const struct execute_image *image);
/* A bit for each channel of the colour that the image keeps. */
unsigned texels_channels(const struct execute_image *image);

#endif
