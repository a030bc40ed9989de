#include "kernel/execute/builtins/texels.h"

#include "kernel/execute/builtins/numbers.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <math.h>

enum { ALPHA = 3 };

/* `fields` names what is stored, in order: a channel, l for luminance, i for intensity or x. */
static const struct texel_order {
    uint32_t order;
    const char *fields;
    bool is_srgb;
} orders[] = {
    {CL_R, "r", false},         {CL_A, "a", false},       {CL_RG, "rg", false},
    {CL_RA, "ra", false},       {CL_RGB, "rgb", false},   {CL_RGBA, "rgba", false},
    {CL_BGRA, "bgra", false},   {CL_ARGB, "argb", false}, {CL_INTENSITY, "i", false},
    {CL_LUMINANCE, "l", false}, {CL_Rx, "rx", false},     {CL_RGx, "rgx", false},
    {CL_RGBx, "rgbx", false},   {CL_DEPTH, "r", false},   {CL_sRGB, "rgb", true},
    {CL_sRGBx, "rgbx", true},   {CL_sRGBA, "rgba", true}, {CL_sBGRA, "bgra", true},
    {CL_ABGR, "abgr", false},
};

/* A packed type has the widths of its fields, from the highest bits down. */
static const struct texel_type {
    uint32_t type;
    struct run_number number;
    bool is_normalized;
    uint8_t packed[4];
} types[] = {
    {CL_SNORM_INT8, {8, true, false}, true, {0}},
    {CL_SNORM_INT16, {16, true, false}, true, {0}},
    {CL_UNORM_INT8, {8, false, false}, true, {0}},
    {CL_UNORM_INT16, {16, false, false}, true, {0}},
    {CL_UNORM_SHORT_565, {16, false, false}, true, {5, 6, 5}},
    {CL_UNORM_SHORT_555, {16, false, false}, true, {5, 5, 5}},
    {CL_UNORM_INT_101010, {32, false, false}, true, {10, 10, 10}},
    {CL_UNORM_INT_101010_2, {32, false, false}, true, {10, 10, 10, 2}},
    {CL_SIGNED_INT8, {8, true, false}, false, {0}},
    {CL_SIGNED_INT16, {16, true, false}, false, {0}},
    {CL_SIGNED_INT32, {32, true, false}, false, {0}},
    {CL_UNSIGNED_INT8, {8, false, false}, false, {0}},
    {CL_UNSIGNED_INT16, {16, false, false}, false, {0}},
    {CL_UNSIGNED_INT32, {32, false, false}, false, {0}},
    {CL_HALF_FLOAT, {16, false, true}, false, {0}},
    {CL_FLOAT, {32, false, true}, false, {0}},
};

struct texel_field {
    unsigned channels; /* that it stands for */
    unsigned first_bit;
    struct run_number number;
};

struct texel_format {
    struct texel_field fields[4];
    unsigned field_count;
    bool is_normalized, is_srgb, has_clear_border;
};

static unsigned channels_of(char field)
{
    const char *channel = strchr("rgba", field);
    return field == 'i' ? 15 : field == 'l' ? 7 : channel ? 8U >> (strlen(channel) - 1) : 0;
}

static struct texel_format describe(const struct texel_order *order, const struct texel_type *type,
                                    uint32_t pixel_size)
{
    struct texel_format format = {.is_normalized = type->is_normalized,
                                  .is_srgb = order->is_srgb,
                                  .has_clear_border = strpbrk(order->fields, "aix")};
    const uint8_t *packed = type->packed;
    unsigned bits_below = (unsigned)(packed[0] + packed[1] + packed[2] + packed[3]);
    for (unsigned i = 0; order->fields[i] && order->fields[i] != 'x'; i++) {
        struct texel_field field = {channels_of(order->fields[i]), i * type->number.bits,
                                    type->number};
        if (*packed) {
            field.first_bit = bits_below -= packed[i];
            field.number.bits = packed[i];
        }
        if (!field.number.bits || field.first_bit + field.number.bits > 8 * pixel_size)
            return (struct texel_format){0};
        format.fields[format.field_count++] = field;
    }
    return format;
}

/* It has no fields if it is unknown. */
static const struct texel_format *format_of(const struct execute_image *image)
{
    static _Thread_local struct texel_format formats[COUNT_OF(orders)][COUNT_OF(types)];
    static const struct texel_format unknown;
    size_t order = image->channel_order - CL_R, type = 0;
    if (order >= COUNT_OF(orders) || orders[order].order != image->channel_order)
        for (order = 0; order < COUNT_OF(orders) && orders[order].order != image->channel_order;)
            order++;
    while (type < COUNT_OF(types) && types[type].type != image->channel_type)
        type++;
    if (order == COUNT_OF(orders) || type == COUNT_OF(types) || image->layout.pixel_size > 16)
        return &unknown;
    struct texel_format *format = &formats[order][type];
    if (!format->field_count)
        *format = describe(&orders[order], &types[type], image->layout.pixel_size);
    return format;
}

bool texels_is_known(const struct execute_image *image)
{
    return format_of(image)->field_count;
}

static double largest(struct run_number number)
{
    return (double)(numbers_mask(number) >> number.is_signed);
}

struct texel_colour texels_decode(const struct execute_image *image, const uint8_t *bytes)
{
    const struct texel_format *format = format_of(image);
    uint32_t words[4] = {0};
    memcpy(words, bytes, image->layout.pixel_size);
    struct texel_colour colour = {{0, 0, 0, 1}};
    for (unsigned i = 0; i < format->field_count; i++) {
        struct texel_field field = format->fields[i];
        uint64_t bits = words[field.first_bit / 32] >> field.first_bit % 32;
        double value = field.number.is_real ? numbers_real(field.number, bits)
                                            : (double)numbers_extend(field.number, bits);
        if (format->is_normalized)
            value = value < -largest(field.number) ? -1 : value / largest(field.number);
        if (format->is_srgb && field.channels != 1 << ALPHA)
            value = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
        for (unsigned left = field.channels; left; left &= left - 1)
            colour.channels[__builtin_ctz(left)] = value;
    }
    return colour;
}

void texels_encode(const struct execute_image *image, struct texel_colour colour, uint8_t *bytes)
{
    const struct texel_format *format = format_of(image);
    uint32_t words[4] = {0};
    for (unsigned i = 0; i < format->field_count; i++) {
        struct texel_field field = format->fields[i];
        double value = colour.channels[__builtin_ctz(field.channels)], most = largest(field.number);
        if (format->is_srgb && field.channels != 1 << ALPHA)
            value = value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
        if (format->is_normalized)
            value = isnan(value) ? 0 : rintf((float)value * (float)most);
        double least = field.number.is_signed ? -most - 1 : 0;
        uint64_t bits = field.number.is_real ? numbers_from_real(field.number, value, ROUND_NEAREST)
                                             : (uint64_t)(int64_t)(value > most    ? most
                                                                   : value > least ? value
                                                                                   : least);
        words[field.first_bit / 32] |= (uint32_t)(bits & numbers_mask(field.number))
                                       << field.first_bit % 32;
    }
    memcpy(bytes, words, image->layout.pixel_size);
}

struct texel_colour texels_border(const struct execute_image *image)
{
    return (struct texel_colour){{0, 0, 0, !format_of(image)->has_clear_border}};
}

unsigned texels_channels(const struct execute_image *image)
{
    const struct texel_format *format = format_of(image);
    unsigned channels = 0;
    for (unsigned i = 0; i < format->field_count; i++)
        channels |= 1U << __builtin_ctz(format->fields[i].channels);
    return channels;
}
