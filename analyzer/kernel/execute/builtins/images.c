#include "kernel/execute/builtins/images.h"

#include "kernel/execute/builtins/texels.h"
#include "kernel/execute/memory/access.h"
#include "kernel/execute/memory/quick.h"
#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

#include <math.h>

enum { ADDRESSING = 14, CHANNELS = 4 };

union image_lane {
    float real;
    int32_t whole;
    uint32_t natural;
};

struct image_use {
    struct run_item *item;
    const struct run_site *site;
    const struct run_view *view;
    const struct kernel_image *layout;
    const struct texel_format *format;
    run_taint taint;
};

/* The one or two texels that a coordinate falls on along an axis. */
struct image_reach {
    int64_t at[2];
    double second_weight;
    int64_t nearest; /* before any addressing */
};

static inline struct image_use open_image(struct run_item *item, const struct run_site *site,
                                          uint64_t image)
{
    const struct run_view *view = views_locate(item->worker->run, site, image).view;
    const struct texel_format *format = view && view->image ? texels_format(view->image) : NULL;
    if (!format) {
        stop_explained(item->worker->run, STOP_UNCHECKED, stop_other_means,
                       "the kernel uses an image whose format clrace does not know");
        stop_item(item, STOP_UNCHECKED);
    }
    return (struct image_use){item, site, view, &view->image->layout, format, 0};
}

static union image_lane lane_of(const struct image_use *use, unsigned index)
{
    union image_lane lane;
    memcpy(&lane, (const char *)use->item->value + index * sizeof lane, sizeof lane);
    return lane;
}

static int64_t extent(const struct image_use *use, unsigned axis)
{
    return use->layout->extent[axis] ? (int64_t)use->layout->extent[axis] : 1;
}

static bool is_inside(const struct image_use *use, const int64_t *at)
{
    for (unsigned axis = 0; axis < 3; axis++)
        if (at[axis] < 0 || at[axis] >= extent(use, axis))
            return false;
    return true;
}

static struct run_access access_of(const struct image_use *use, const int64_t *at)
{
    const struct kernel_image *layout = use->layout;
    uint64_t offset = (uint64_t)at[0] * layout->pixel_size + (uint64_t)at[1] * layout->pitch[0] +
                      (uint64_t)at[2] * layout->pitch[1];
    return (struct run_access){use->site,         {use->view, offset}, layout->pixel_size,
                               use->site->action, SCOPE_DEVICE,        NULL};
}

static inline void fetch(struct image_use *use, const int64_t *at, struct texel_colour *colour)
{
    if (!is_inside(use, at)) {
        *colour = texels_border(use->format);
        return;
    }
    struct run_item *item = use->item;
    struct run_access read = access_of(use, at);
    if (!run_is_careful(item)) {
        texels_decode(use->format, quick_touch(item, read.spot, read.size, EXECUTE_READS), colour);
        return;
    }
    texels_decode(use->format, access_load(item, &read, read.size), colour);
    use->taint = run_worse_taint(use->taint, item->taints[0]);
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static int64_t whole_part(float value)
{
    return fabsf(value) < 0x1p40F ? (int64_t)floorf(value) : value > 0 ? INT32_MAX : INT32_MIN;
}

static int64_t address(int64_t at, int64_t size, unsigned addressing)
{
    if (addressing == EXECUTE_CLAMP)
        return at;
    if (addressing == EXECUTE_REPEAT)
        return (at % size + size) % size;
    return clamp(at, 0, size - 1);
}

static struct image_reach sample_axis(struct image_use *use, unsigned axis, unsigned sampler)
{
    union image_lane lane = lane_of(use, IMAGE_COORDINATES + axis);
    unsigned addressing = sampler & ADDRESSING;
    int64_t size = extent(use, axis);
    if (!use->site->has_real_coordinates)
        return (struct image_reach){{address(lane.whole, size, addressing)}, 0, lane.whole};
    float place = lane.real;
    if (addressing == EXECUTE_REPEAT)
        place -= floorf(place);
    if (addressing == EXECUTE_MIRRORED_REPEAT)
        place = fabsf(place - 2 * rintf(place / 2));
    if (sampler & EXECUTE_NORMALIZED)
        place *= (float)size;
    /* The far edge itself still belongs to the image. */
    int64_t nearest = place == (float)size ? size - 1 : whole_part(place);
    if (!(sampler & EXECUTE_LINEAR))
        return (struct image_reach){{address(whole_part(place), size, addressing)},
                                    0,
                                    sampler & EXECUTE_NORMALIZED ? nearest : whole_part(place)};
    place -= 0.5F;
    int64_t first = whole_part(place);
    use->taint = run_worse_taint(use->taint, TAINT_INEXACT);
    return (struct image_reach){
        {address(first, size, addressing), address(first + 1, size, addressing)},
        isfinite(place) ? place - floorf(place) : 0,
        nearest};
}

static void blend(struct image_use *use, const struct image_reach *reaches,
                  struct texel_colour *sum)
{
    for (unsigned corner = 0; corner < 1U << use->site->axes; corner++) {
        int64_t at[3];
        double weight = 1;
        for (unsigned axis = 0; axis < 3; axis++) {
            unsigned side = corner >> axis & 1;
            at[axis] = reaches[axis].at[side];
            weight *= side ? reaches[axis].second_weight : 1 - reaches[axis].second_weight;
        }
        struct texel_colour colour = {{0}};
        if (weight != 0)
            fetch(use, at, &colour);
        for (unsigned channel = 0; channel < CHANNELS; channel++)
            sum->channels[channel] += weight * colour.channels[channel];
    }
    use->taint = run_derived_taint(use->taint, 0);
}

/* A texel outside the image is a hazard, unless a sampler's addressing gives it a meaning. */
static bool check_texel(struct image_use *use, const int64_t *at)
{
    if (is_inside(use, at))
        return true;
    struct run_hazard hazard = {EXECUTE_OUT_OF_BOUNDS, .target = use->view->target,
                                .witnesses = {run_witness_of(use->item, use->site)},
                                .texel = {at[0], at[1], at[2]}};
    hazard.witnesses[0].size = use->layout->pixel_size;
    hazards_add_for(use->item, hazard);
    use->taint = TAINT_INEXACT;
    return false;
}

static void sample(struct image_use *use, unsigned sampler, struct texel_colour *colour)
{
    unsigned axes = use->site->axes;
    struct image_reach reaches[3] = {0};
    for (unsigned axis = 0; axis < axes; axis++)
        reaches[axis] = sample_axis(use, axis, sampler);
    if (use->site->has_layers) {
        union image_lane lane = lane_of(use, IMAGE_COORDINATES + axes);
        int64_t layer = use->site->has_real_coordinates ? whole_part(rintf(lane.real)) : lane.whole;
        reaches[axes].at[0] = clamp(layer, 0, extent(use, axes) - 1);
    }
    int64_t nearest[] = {reaches[0].nearest, reaches[1].nearest, reaches[2].nearest};
    if (!(sampler & ADDRESSING) && !check_texel(use, nearest))
        return;
    if (sampler & EXECUTE_LINEAR && use->site->has_real_coordinates)
        blend(use, reaches, colour);
    else
        fetch(use, (int64_t[]){*reaches[0].at, *reaches[1].at, *reaches[2].at}, colour);
}

void images_read(struct run_item *item, const struct run_site *site, uint64_t image,
                 uint64_t sampler)
{
    struct image_use use = open_image(item, site, image);
    struct texel_colour colour = {{0}};
    sample(&use, (unsigned)sampler, &colour);
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        double value = colour.channels[channel];
        union image_lane lane = {(float)value};
        if (!site->number.is_real)
            lane.natural = fabs(value) < 0x1p40 ? (uint32_t)(int64_t)value : 0;
        memcpy((char *)item->value + (IMAGE_COLOUR + channel) * sizeof lane, &lane, sizeof lane);
        item->taints[channel] = use.taint;
    }
}

void images_write(struct run_item *item, const struct run_site *site, uint64_t image)
{
    struct image_use use = open_image(item, site, image);
    int64_t at[3] = {0};
    for (unsigned axis = 0; axis < site->axes + (unsigned)site->has_layers; axis++)
        at[axis] = lane_of(&use, IMAGE_COORDINATES + axis).whole;
    if (!check_texel(&use, at))
        return;
    struct texel_colour colour;
    unsigned kept = texels_channels(use.format);
    run_taint taint = TAINT_UNSET; /* a texel with any sound channel is sound */
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        union image_lane lane = lane_of(&use, IMAGE_COLOUR + channel);
        colour.channels[channel] = site->number.is_real     ? (double)lane.real
                                   : site->number.is_signed ? (double)lane.whole
                                                            : (double)lane.natural;
        if (kept & 1U << channel && item->taints[channel] < taint)
            taint = item->taints[channel];
    }
    texels_encode(use.format, &colour, (uint8_t *)item->value);
    item->taints[0] = taint;
    access_store(item, access_of(&use, at), use.layout->pixel_size);
}

uint64_t images_query(struct run_item *item, const struct run_site *site, uint64_t image,
                      uint64_t query)
{
    struct image_use use = open_image(item, site, image);
    if (query <= IMAGE_DEPTH)
        return (uint64_t)extent(&use, (unsigned)query);
    return query == IMAGE_ORDER ? use.view->image->channel_order : use.view->image->channel_type;
}
