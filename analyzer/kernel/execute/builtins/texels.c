#include "kernel/execute/builtins/texels.h"

#include "kernel/execute/builtins/numbers.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <math.h>

enum { ALPHA = 3, MAX_TEXEL = 16, RECENT_FORMATS = 8 };

/* `fields` names what is stored, in order: a channel, l for luminance, i for intensity or x. */
static const struct texel_order {
    const char *fields;
    uint32_t order;
    bool is_srgb;
} orders[] = {
    {"r", CL_R, false},         {"a", CL_A, false},       {"rg", CL_RG, false},
    {"ra", CL_RA, false},       {"rgb", CL_RGB, false},   {"rgba", CL_RGBA, false},
    {"bgra", CL_BGRA, false},   {"argb", CL_ARGB, false}, {"i", CL_INTENSITY, false},
    {"l", CL_LUMINANCE, false}, {"rx", CL_Rx, false},     {"rgx", CL_RGx, false},
    {"rgbx", CL_RGBx, false},   {"r", CL_DEPTH, false},   {"rgb", CL_sRGB, true},
    {"rgbx", CL_sRGBx, true},   {"rgba", CL_sRGBA, true}, {"bgra", CL_sBGRA, true},
    {"abgr", CL_ABGR, false},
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
    double largest;
    bool is_srgb;
};

struct texel_format {
    uint32_t order, type, pixel_size;
    struct texel_field fields[4];
    unsigned field_count;
    bool is_normalized, has_clear_border, has_bytes;
    /* By channel: its field or NULL, and for fields of a byte what each byte stands for. */
    const struct texel_field *sources[4];
    double byte_values[4][256];
};

static unsigned channels_of(char field)
{
    const char *channel = strchr("rgba", field);
    return field == 'i' ? 15 : field == 'l' ? 7 : channel ? 8U >> (strlen(channel) - 1) : 0;
}

static double decode_field(const struct texel_format *format, const struct texel_field *field,
                           uint64_t bits)
{
    double value = field->number.is_real ? numbers_real(field->number, bits)
                                         : (double)numbers_extend(field->number, bits);
    if (format->is_normalized)
        value = value < -field->largest ? -1 : value / field->largest;
    if (field->is_srgb)
        value = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    return value;
}

static uint32_t encode_field(const struct texel_format *format, const struct texel_field *field,
                             double value)
{
    if (field->number.is_real)
        return (uint32_t)numbers_from_real(field->number, value, ROUND_NEAREST);
    if (field->is_srgb)
        value = value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
    if (format->is_normalized)
        value = isnan(value) ? 0 : rintf((float)value * (float)field->largest);
    double least = field->number.is_signed ? -field->largest - 1 : 0;
    value = value > field->largest ? field->largest : value > least ? value : least;
    return (uint32_t)(int64_t)value & UINT32_MAX >> (32 - field->number.bits);
}

static void add_field(struct texel_format *format, struct texel_field field)
{
    field.largest = (double)(numbers_mask(field.number) >> field.number.is_signed);
    format->fields[format->field_count] = field;
    for (unsigned channel = 0; channel < 4; channel++) {
        if (!(field.channels & 1U << channel))
            continue;
        format->sources[channel] = &format->fields[format->field_count];
        for (unsigned byte = 0; format->has_bytes && byte <= UINT8_MAX; byte++)
            format->byte_values[channel][byte] = decode_field(format, &field, byte);
    }
    format->field_count++;
}

/* Leaves it without fields if they do not fit a texel. */
static void describe(struct texel_format *format, const struct texel_order *order,
                     const struct texel_type *type)
{
    format->is_normalized = type->is_normalized;
    format->has_clear_border = strpbrk(order->fields, "aix");
    format->has_bytes = type->number.bits == 8;
    const uint8_t *packed = type->packed;
    unsigned bits_below = (unsigned)(packed[0] + packed[1] + packed[2] + packed[3]);
    for (unsigned i = 0; order->fields[i] && order->fields[i] != 'x'; i++) {
        struct texel_field field = {channels_of(order->fields[i]), i * type->number.bits,
                                    type->number, 0, order->is_srgb && order->fields[i] != 'a'};
        if (*packed) {
            field.first_bit = bits_below -= packed[i];
            field.number.bits = packed[i];
        }
        if (!field.number.bits || field.first_bit + field.number.bits > 8 * format->pixel_size) {
            format->field_count = 0;
            return;
        }
        add_field(format, field);
    }
}

const struct texel_format *texels_format(const struct execute_image *image)
{
    static _Thread_local struct texel_format recent[RECENT_FORMATS];
    static _Thread_local unsigned oldest;
    uint32_t size = image->layout.pixel_size;
    for (const struct texel_format *at = recent; at < recent + RECENT_FORMATS; at++)
        if (at->order == image->channel_order && at->type == image->channel_type &&
            at->pixel_size == size)
            return at->field_count ? at : NULL;
    struct texel_format *format = &recent[oldest++ % RECENT_FORMATS];
    *format = (struct texel_format){image->channel_order, image->channel_type, .pixel_size = size};
    for (const struct texel_order *order = orders; order < orders + COUNT_OF(orders); order++)
        for (const struct texel_type *type = types; type < types + COUNT_OF(types); type++)
            if (order->order == format->order && type->type == format->type && size <= MAX_TEXEL)
                describe(format, order, type);
    return format->field_count ? format : NULL;
}

void texels_decode(const struct texel_format *format, const uint8_t *bytes,
                   struct texel_colour *colour)
{
    uint32_t words[MAX_TEXEL / sizeof(uint32_t)] = {0};
    if (!format->has_bytes)
        memcpy(words, bytes, format->pixel_size);
    for (unsigned channel = 0; channel < 4; channel++) {
        const struct texel_field *field = format->sources[channel];
        colour->channels[channel] =
            !field ? channel == ALPHA
            : format->has_bytes
                ? format->byte_values[channel][bytes[field->first_bit / 8]]
                : decode_field(format, field,
                               words[field->first_bit / 32] >> field->first_bit % 32);
    }
}

void texels_encode(const struct texel_format *format, const struct texel_colour *colour,
                   uint8_t *bytes)
{
    uint32_t words[MAX_TEXEL / sizeof(uint32_t)] = {0};
    for (const struct texel_field *field = format->fields;
         field < format->fields + format->field_count; field++)
        words[field->first_bit / 32] |=
            encode_field(format, field, colour->channels[__builtin_ctz(field->channels)])
            << field->first_bit % 32;
    memcpy(bytes, words, format->pixel_size);
}

struct texel_colour texels_border(const struct texel_format *format)
{
    return (struct texel_colour){{0, 0, 0, !format->has_clear_border}};
}

unsigned texels_channels(const struct texel_format *format)
{
    unsigned channels = 0;
    for (unsigned i = 0; i < format->field_count; i++)
        channels |= 1U << __builtin_ctz(format->fields[i].channels);
    return channels;
}
