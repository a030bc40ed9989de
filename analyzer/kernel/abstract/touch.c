#include "kernel/abstract/touch.h"

#include "kernel/abstract/operand.h"

enum { MAX_RAGGED_ROWS = 64 };

static const char edge_doubt[] = "it reaches past the edge of the object";

/* A region whose start may be negative, and whose strides are not yet merged. */
struct pattern {
    wide start, size;
    unsigned count;
    struct leap {
        wide stride;
        uint64_t count;
    } leaps[AXES + 3];
};

struct target {
    struct toucher *toucher;
    struct machine *machine;
    const struct step *step;
    uint32_t object;
    uint64_t size, slack;
    const char *doubt;
};

static void add_leap(struct pattern *pattern, wide stride, uint64_t count)
{
    if (!stride || count < 2)
        return;
    if (stride < 0) {
        pattern->start += stride * (count - 1);
        stride = -stride;
    }
    unsigned at = pattern->count++;
    for (; at > 0 && pattern->leaps[at - 1].stride > stride; at--)
        pattern->leaps[at] = pattern->leaps[at - 1];
    pattern->leaps[at] = (struct leap){stride, count};
}

static wide extent_of(const struct pattern *pattern)
{
    wide extent = pattern->size;
    for (unsigned k = 0; k < pattern->count; k++)
        extent += pattern->leaps[k].stride * (pattern->leaps[k].count - 1);
    return extent;
}

static void emit_range(const struct target *target, wide start, wide end, const char *doubt)
{
    start = start < 0 ? 0 : start;
    end = end > target->size ? target->size : end;
    if (start < end)
        target->toucher->touch(
            target->toucher, target->step, target->object,
            &(struct region){.start = (uint64_t)start, .size = (uint64_t)(end - start)}, doubt);
}

static void emit_inside(const struct target *target, const struct pattern *pattern)
{
    struct region region = {.start = (uint64_t)pattern->start, .size = (uint64_t)pattern->size};
    for (unsigned k = 0; k < pattern->count; k++) {
        if (region.stride_count == REGION_MAX_STRIDES) {
            emit_range(target, pattern->start, pattern->start + extent_of(pattern),
                       "its addresses form too intricate a pattern");
            return;
        }
        region.strides[region.stride_count++] =
            (struct region_stride){(uint64_t)pattern->leaps[k].stride, pattern->leaps[k].count};
        region_normalize(&region);
    }
    target->toucher->touch(target->toucher, target->step, target->object, &region, target->doubt);
}

static wide rows_before(wide offset, struct leap leap)
{
    wide rows = offset <= 0 ? 0 : (offset + leap.stride - 1) / leap.stride;
    return rows < leap.count ? rows : leap.count;
}

/* Emits the part of a pattern that lies in the object: the rows of its longest stride that are
 * wholly inside, and then each row that crosses an edge. */
static void emit(const struct target *target, struct pattern pattern)
{
    wide extent = extent_of(&pattern);
    bool is_dense = true;
    for (wide k = 0, size = pattern.size; is_dense && k < pattern.count; k++) {
        is_dense = pattern.leaps[k].stride <= size;
        size += pattern.leaps[k].stride * (pattern.leaps[k].count - 1);
    }
    if (is_dense || --target->machine->steps_left < 0) {
        emit_range(target, pattern.start, pattern.start + extent,
                   is_dense ? target->doubt : edge_doubt);
        return;
    }
    if (pattern.start >= 0 && pattern.start + extent <= target->size) {
        emit_inside(target, &pattern);
        return;
    }
    struct pattern row = pattern;
    struct leap leap = row.leaps[--row.count];
    wide width = extent_of(&row), start = pattern.start;
    wide first = rows_before(1 - width - start, leap),
         end = rows_before(target->size - start, leap);
    wide first_whole = rows_before(-start, leap);
    wide whole = rows_before(target->size + 1 - width - start, leap) - first_whole;
    whole = whole < 0 ? 0 : whole;
    if (whole) {
        pattern.start += first_whole * leap.stride;
        pattern.leaps[row.count].count = (uint64_t)whole;
        emit_inside(target, &pattern);
    }
    if (end - first - whole > MAX_RAGGED_ROWS) {
        emit_range(target, start, start + extent, edge_doubt);
        return;
    }
    for (wide index = first; index < end; index++) {
        index += index == first_whole ? whole : 0;
        row.start = start + index * leap.stride;
        if (index < end)
            emit(target, row);
    }
}

static bool touch_bytes(struct target *target)
{
    struct machine *machine = target->machine;
    const struct value *address = machine_operand(machine, target->step, IR_POINTER);
    struct affine affine;
    struct extent extent;
    if (!operand_read_signed(machine, address, target->step->operand_width, &affine) ||
        !operand_read_extent(machine, target->step, &extent))
        return false;
    if (extent.doubt || affine.high == INT64_MAX) {
        emit_range(target, affine.low + target->slack, target->size,
                   extent.doubt ? extent.doubt : doubt_of_address(address));
        return true;
    }
    if (!extent.length || !extent.repeats)
        return true;
    struct pattern pattern;
    pattern.start = affine.origin + target->slack;
    pattern.size = (wide)extent.length + address->spread;
    pattern.count = 0;
    EACH_AXIS (axis, affine.axes)
        add_leap(&pattern, affine.slopes[axis], machine->box.axes[axis].count);
    add_leap(&pattern, extent.stride, extent.repeats);
    if (address->kind == VALUE_ROUGH)
        target->doubt = doubt_of_address(address);
    emit(target, pattern);
    return true;
}

/* Whether a coordinate takes every value between its bounds. */
static bool is_gapless(const struct affine *affine, const struct box *box)
{
    struct region values = {.size = 1};
    EACH_AXIS (axis, affine->axes) {
        wide slope = affine->slopes[axis] < 0 ? -affine->slopes[axis] : affine->slopes[axis];
        if (values.stride_count == REGION_MAX_STRIDES)
            return false;
        values.strides[values.stride_count++] =
            (struct region_stride){(uint64_t)slope, box->axes[axis].count};
    }
    return region_normalize(&values) && !values.stride_count;
}

static wide clamped(wide number, uint64_t extent)
{
    return number < 0 ? 0 : number >= extent ? extent - 1 : number;
}

/* Outside the image a sampler may give the nearest texel, and anything else touches nothing. */
static void touch_texels_at_edge(struct target *target, const struct affine *affines,
                                 const struct kernel_image *image, const wide *pitches)
{
    struct pattern pattern = {.size = image->pixel_size};
    unsigned used_axes = 0;
    for (unsigned d = 0; d < 3; d++) {
        const struct affine *affine = &affines[d];
        bool misses = affine->high < 0 || affine->low >= image->extent[d];
        if (misses && !(target->step->op->flags & IR_SAMPLED))
            return;
        if (!target->doubt &&
            (misses || used_axes & affine->axes || !is_gapless(affine, &target->machine->box)))
            target->doubt = edge_doubt;
        used_axes |= affine->axes;
        wide low = clamped(affine->low, image->extent[d]);
        pattern.start += low * pitches[d];
        add_leap(&pattern, pitches[d],
                 (uint64_t)(clamped(affine->high, image->extent[d]) - low + 1));
    }
    emit(target, pattern);
}

static bool touch_texels(struct target *target)
{
    struct machine *machine = target->machine;
    const struct kernel_image *image = machine_argument(machine, target->object)->image;
    if (!image_is_plausible(image) || target->step->op->operands.count < 4) {
        emit_range(target, 0, target->size, "its coordinates are not plain integers");
        return true;
    }
    const wide pitches[3] = {image->pixel_size, image->pitch[0], image->pitch[1]};
    struct affine affines[3];
    struct pattern pattern = {.size = image->pixel_size};
    wide slopes[AXES] = {0};
    bool is_plain = true;
    for (unsigned d = 0; d < 3; d++) {
        const struct value *coordinate = machine_operand(machine, target->step, 1 + d);
        if (!operand_read_signed(machine, coordinate, 32, &affines[d]))
            return false;
        if (value_is_vague(coordinate))
            target->doubt = doubt_of_address(coordinate);
        is_plain &= !value_is_vague(coordinate) && affines[d].low >= 0 &&
                    affines[d].high < image->extent[d];
        pattern.start += affines[d].origin * pitches[d];
        EACH_AXIS (axis, affines[d].axes)
            slopes[axis] += affines[d].slopes[axis] * pitches[d];
    }
    for (unsigned axis = 0; is_plain && axis < machine->box.axis_count; axis++)
        add_leap(&pattern, slopes[axis], machine->box.axes[axis].count);
    if (is_plain)
        emit(target, pattern);
    else
        touch_texels_at_edge(target, affines, image, pitches);
    return true;
}

static bool aim(struct target *target, uint32_t object)
{
    const struct ir *ir = target->machine->slice->ir;
    const struct kernel_argument *argument = machine_argument(target->machine, object);
    uint32_t only = target->toucher->only, kind = ir->objects.items[object].kind;
    bool is_given = argument->form == (kind == IR_BUFFER ? KERNEL_ARG_MEMORY : KERNEL_ARG_NULL);
    target->object = object;
    target->slack = is_given ? argument->slack : 0;
    target->size = is_given ? (argument->size + argument->slack) & INT64_MAX : UNSIZED;
    if (kind == IR_GLOBAL)
        target->size = ir->objects.items[object].size;
    if (only != IR_NONE)
        return object == only && (is_given || kind == IR_GLOBAL);
    return kind == IR_BUFFER ? is_given : kind == IR_LOCAL || kind == IR_GLOBAL;
}

bool touch_watch(struct observer *observer, struct machine *machine, const struct step *step)
{
    const struct value *address = machine_operand(machine, step, 0);
    struct target target = {(struct toucher *)observer, machine, step, .doubt = NULL};
    target.doubt = doubt_of_access(machine, step->op);
    if (!address->base && address->kind == VALUE_SPLIT)
        return operand_is_settled(machine, address);
    if (!address->base) {
        IR_FOREACH (object, machine->slice->ir, step->op->targets)
            if (value_is_vague(address) && aim(&target, object))
                emit_range(&target, 0, target.size, doubt_of_address(address));
        return true;
    }
    if (!aim(&target, address->base - 1))
        return true;
    if (step->op->flags & IR_ANYWHERE) {
        emit_range(&target, 0, target.size,
                   "the pointer goes to a function that clrace does not know");
        return true;
    }
    return step->op->code == IR_TEXEL ? touch_texels(&target) : touch_bytes(&target);
}
