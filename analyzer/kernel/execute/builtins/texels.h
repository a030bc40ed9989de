/* Texels in every format of OpenCL, to and from four channels. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_TEXELS_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_TEXELS_H

#include "kernel/execute/protocol/launch.h"

/* Red, green, blue and alpha. A double holds any channel exactly. */
struct texel_colour {
    double channels[4];
};

/* NULL if it is unknown. Valid until the thread's next call. */
const struct texel_format *texels_format(const struct execute_image *image);
void texels_decode(const struct texel_format *format, const uint8_t *bytes,
                   struct texel_colour *colour);
void texels_encode(const struct texel_format *format, const struct texel_colour *colour,
                   uint8_t *bytes);
struct texel_colour texels_border(const struct texel_format *format);
/* A bit for each channel of the colour that the image keeps. */
unsigned texels_channels(const struct texel_format *format);

#endif
