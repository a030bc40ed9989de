#include "kernel/checks/bounds.h"

#include "kernel/abstract/operand.h"
#include "kernel/checks/incident.h"

struct placing {
    const struct kernel_code *code;
    struct machine *machine;
    const struct step *step;
    struct placement *placement;
    struct hazards *hazards;
};

uint64_t bounds_of_object(const struct machine *machine, uint32_t object)
{
    const struct kernel_argument *argument = machine_argument(machine, object);
    const struct ir *ir = machine->slice->ir;
    if (object >= ir->header.parameter_count)
        return ir->objects.items[object].size;
    if (ir->objects.items[object].kind == IR_BUFFER && argument->form != KERNEL_ARG_MEMORY)
        return 0;
    uint64_t size = argument->size + argument->slack;
    return size < UNSIZED ? size : UNSIZED;
}

static void leave_open(const struct placing *placing, const char *doubt)
{
    struct ledger_entry *entry = &placing->placement->entry;
    placing->placement->kind = PLACED_ANYWHERE;
    entry->doubt = doubt;
    leave_op_open(placing->hazards, RULE_BIT(RULE_OUT_OF_BOUNDS), placing->code, entry->op,
                  entry->object, doubt);
}

/* A work-item at which the value lies below 0 or above `last`, and not much further than it must.
 */
static struct box find_offender(const struct box *box, const struct affine *affine, wide last,
                                uint64_t at[AXES])
{
    int sign = affine->high > last ? 1 : -1;
    wide excess = sign > 0 ? affine->high - last - 1 : -1 - affine->low;
    struct box item = *box;
    item.axis_count = 0;
    memset(at, 0, AXES * sizeof *at);
    for (unsigned left = affine->axes; left;) {
        unsigned steepest = (unsigned)__builtin_ctz(left);
        EACH_AXIS (axis, left)
            if (affine->slopes[axis] * affine->slopes[axis] >
                affine->slopes[steepest] * affine->slopes[steepest])
                steepest = axis;
        left &= ~(1U << steepest);
        wide slope = affine->slopes[steepest] * sign, most = box->axes[steepest].count - 1;
        wide back = excess / (slope < 0 ? -slope : slope);
        back = back < most ? back : most;
        excess -= back * (slope < 0 ? -slope : slope);
        at[steepest] = (uint64_t)(slope > 0 ? most - back : back);
        item.origin[box->axes[steepest].id] += at[steepest] * box->axes[steepest].step;
    }
    return item;
}

static int64_t value_at(const struct affine *affine, const uint64_t at[AXES])
{
    wide value = affine->origin;
    EACH_AXIS (axis, affine->axes)
        value += affine->slopes[axis] * at[axis];
    return (int64_t)value;
}

static struct execute_hazard begin_incident(const struct placing *placing,
                                            enum execute_hazard_kind kind, const struct box *item)
{
    const struct ledger_entry *entry = &placing->placement->entry;
    placing->placement->kind = PLACED_NOWHERE;
    return (struct execute_hazard){
        .kind = kind,
        .target = target_of(&placing->code->ir, entry->object,
                            bounds_of_object(placing->machine, entry->object)),
        .events = {event_at(placing->code, &placing->machine->grid, item, entry->op)},
        .event_count = 1};
}

static void report(const struct placing *placing, const struct execute_hazard *incident)
{
    incident_report(placing->code, placing->machine->launch, &placing->machine->grid, incident,
                    placing->hazards);
}

/* `reach` is how far beyond its address a work-item's last element lies. */
static void report_overrun(const struct placing *placing, const struct affine *affine,
                           const struct extent *extent, wide reach)
{
    const struct ledger_entry *entry = &placing->placement->entry;
    wide last = (wide)bounds_of_object(placing->machine, entry->object) - extent->length - reach;
    uint64_t at[AXES];
    struct box item = find_offender(&placing->machine->box, affine, last, at);
    struct execute_hazard incident = begin_incident(placing, EXECUTE_OUT_OF_BOUNDS, &item);
    incident.events[0].offset = (int64_t)(value_at(affine, at) + (affine->high > last ? reach : 0));
    incident.events[0].size = extent->length;
    report(placing, &incident);
}

static bool place_bytes(const struct placing *placing)
{
    struct machine *machine = placing->machine;
    struct ledger_entry *entry = &placing->placement->entry;
    const struct value *address = machine_operand(machine, placing->step, IR_POINTER);
    struct affine affine;
    struct extent extent;
    if (!operand_read_signed(machine, address, placing->step->operand_width, &affine) ||
        !operand_read_extent(machine, placing->step, &extent))
        return false;
    if (extent.doubt || affine.high == INT64_MAX) {
        leave_open(placing, extent.doubt ? extent.doubt : doubt_of_address(address));
        return true;
    }
    if (!extent.length || !extent.repeats)
        return true;
    const struct kernel_argument *argument = machine_argument(machine, entry->object);
    affine.origin += argument->slack;
    affine.low += argument->slack;
    affine.high += argument->slack;
    wide reach = (wide)extent.stride * (extent.repeats - 1);
    const char *doubt = address->kind == VALUE_ROUGH ? doubt_of_address(address) : entry->doubt;
    if (affine.low >= 0 &&
        affine.high + reach + extent.length <= bounds_of_object(machine, entry->object)) {
        placing->placement->kind = PLACED_INSIDE;
        entry->doubt = doubt;
        entry->start = (int64_t)affine.origin;
        entry->size = (int64_t)(extent.length + address->spread);
        entry->repeats[0] = (struct repeat){(int64_t)extent.stride, extent.repeats};
        EACH_AXIS (axis, affine.axes)
            entry->slopes[axis] = (int64_t)affine.slopes[axis];
    } else if (doubt || argument->has_unknown_bounds) {
        leave_open(placing, doubt ? doubt : "OpenCL did not allocate that memory");
    } else {
        report_overrun(placing, &affine, &extent, reach);
    }
    return true;
}

static void report_texel(const struct placing *placing, const struct affine affines[3], unsigned d,
                         uint64_t extent)
{
    uint64_t at[AXES];
    struct box item = find_offender(&placing->machine->box, &affines[d], (wide)extent - 1, at);
    struct execute_hazard incident = begin_incident(placing, EXECUTE_OUT_OF_BOUNDS, &item);
    for (unsigned axis = 0; axis < 3; axis++)
        incident.events[0].texel[axis] = value_at(&affines[axis], at);
    report(placing, &incident);
}

static bool place_texels(const struct placing *placing)
{
    struct machine *machine = placing->machine;
    struct ledger_entry *entry = &placing->placement->entry;
    const struct kernel_image *image = machine_argument(machine, entry->object)->image;
    if (!entry->op->number) {
        placing->placement->kind = PLACED_ANYWHERE;
        entry->doubt = "it goes through a sampler";
        return true;
    }
    if (!image_is_plausible(image) || entry->op->operands.count < 4) {
        leave_open(placing, "its coordinates are not plain integers");
        return true;
    }
    const int64_t pitches[3] = {image->pixel_size, (int64_t)image->pitch[0],
                                (int64_t)image->pitch[1]};
    struct affine affines[3];
    const char *vagueness = NULL;
    unsigned outside = 3;
    for (unsigned d = 0; d < 3; d++) {
        const struct value *coordinate = machine_operand(machine, placing->step, 1 + d);
        if (!operand_read_signed(machine, coordinate, 32, &affines[d]))
            return false;
        vagueness = value_is_vague(coordinate) ? doubt_of_address(coordinate) : vagueness;
        if (affines[d].low >= 0 && affines[d].high < image->extent[d])
            continue;
        if (d < entry->op->number)
            outside = d;
        else
            vagueness = "its layer is clamped";
    }
    if (outside < 3 && (vagueness || entry->doubt)) {
        leave_open(placing, vagueness ? vagueness : entry->doubt);
    } else if (outside < 3) {
        report_texel(placing, affines, outside, image->extent[outside]);
    } else if (vagueness ||
               (wide)pitches[1] * image->extent[1] + (wide)pitches[2] * image->extent[2] >
                   UNSIZED) {
        placing->placement->kind = PLACED_ANYWHERE;
        entry->doubt = vagueness ? vagueness : "the image is too large";
    } else {
        placing->placement->kind = PLACED_INSIDE;
        entry->size = image->pixel_size;
        for (unsigned d = 0; d < 3; d++) {
            entry->start += (int64_t)affines[d].origin * pitches[d];
            EACH_AXIS (axis, affines[d].axes)
                entry->slopes[axis] += (int64_t)affines[d].slopes[axis] * pitches[d];
        }
    }
    return true;
}

/* Why the object has no known size, or NULL. */
static const char *doubt_of_object(const struct placing *placing)
{
    const struct ledger_entry *entry = &placing->placement->entry;
    const struct ir *ir = &placing->code->ir;
    if (entry->op->flags & IR_ANYWHERE)
        return "the pointer goes to a function that clrace does not know";
    if (entry->object >= ir->header.parameter_count)
        return ir->objects.items[entry->object].size ? NULL : "its size is not known";
    enum ir_object_kind kind = ir->objects.items[entry->object].kind;
    const struct kernel_argument *argument = machine_argument(placing->machine, entry->object);
    bool is_given = kind == IR_VALUE
                        ? argument->form == KERNEL_ARG_VALUE
                        : argument->form == KERNEL_ARG_NULL ||
                              (kind == IR_BUFFER && argument->form == KERNEL_ARG_MEMORY);
    return is_given ? NULL : "the trace does not show that argument";
}

bool bounds_place(const struct kernel_code *code, struct machine *machine, const struct step *step,
                  struct placement *placement, struct hazards *hazards)
{
    const struct value *address = machine_operand(machine, step, IR_POINTER);
    struct placing placing = {code, machine, step, placement, hazards};
    struct ledger_entry *entry = &placement->entry;
    *placement = (struct placement){PLACED_NOWHERE,
                                    {.op = step->op,
                                     .doubt = doubt_of_access(machine, step->op),
                                     .object = address->base - 1,
                                     .repeats = {{0, 1}, {0, 1}, {0, 1}}}};
    if (address->kind == VALUE_SPLIT)
        return operand_is_settled(machine, address);
    const char *doubt = address->base             ? doubt_of_object(&placing)
                        : value_is_vague(address) ? doubt_of_address(address)
                                                  : "its pointer was made from a number";
    if (doubt) {
        leave_open(&placing, doubt);
        return true;
    }
    if (code->ir.objects.items[entry->object].kind != IR_BUFFER ||
        machine_argument(machine, entry->object)->form != KERNEL_ARG_NULL)
        return step->op->code == IR_TEXEL ? place_texels(&placing) : place_bytes(&placing);
    if (entry->doubt || step->op->flags & (IR_PER_GROUP | IR_COPIES | IR_FILLS)) {
        leave_open(&placing, entry->doubt ? entry->doubt : "its pointer is null");
        return true;
    }
    struct execute_hazard incident = begin_incident(&placing, EXECUTE_NULL_POINTER, &machine->box);
    report(&placing, &incident);
    return true;
}

bool bounds_check_index(const struct kernel_code *code, struct machine *machine,
                        const struct step *step, struct hazards *hazards)
{
    const struct value *index = machine_operand(machine, step, 1);
    uint32_t object = machine_operand(machine, step, 0)->base - 1;
    struct affine affine;
    if (object == IR_NONE)
        return true;
    if (!operand_read_signed(machine, index, step->operand_width, &affine))
        return false;
    if (affine.low >= 0 && affine.high < step->op->number)
        return true;
    const char *doubt =
        value_is_vague(index) ? doubt_of_address(index) : doubt_of_access(machine, step->op);
    if (doubt) {
        leave_op_open(hazards, RULE_BIT(RULE_OUT_OF_BOUNDS), code, step->op, object, doubt);
        return true;
    }
    uint64_t at[AXES];
    struct box item = find_offender(&machine->box, &affine, (wide)step->op->number - 1, at);
    struct execute_hazard incident = {.kind = EXECUTE_INNER_INDEX,
                                      .target = target_of(&code->ir, object, 0),
                                      .events = {event_at(code, &machine->grid, &item, step->op)}};
    incident.events[0].offset = value_at(&affine, at);
    incident.events[0].size = step->op->number;
    incident_report(code, machine->launch, &machine->grid, &incident, hazards);
    return true;
}
