#include "kernel/abstract/slice.h"

#include <string.h>
#include <xxhash.h>

struct marking {
    const struct ir *ir;
    const uint8_t *interests;
    bool follows_unknowns;
    bool *ops, *blocks, *objects; /* what is needed */
    bool has_new_object;
    ARRAY(uint32_t) work;
};

static bool touches_private(const struct ir *ir, const struct ir_op *op)
{
    IR_FOREACH (object, ir, op->targets)
        if (!ir_is_shared(ir, object))
            return true;
    return false;
}

static bool is_blind(const struct marking *marking, const struct ir_op *op)
{
    if (op->code == IR_COLLECTIVE || marking->follows_unknowns)
        return op->code == IR_COLLECTIVE;
    if (op->code == IR_LOAD)
        return !touches_private(marking->ir, op);
    return op->code == IR_OPAQUE ||
           (op->code >= IR_FLOAT_ADD && op->code <= IR_FROM_FLOAT && op->traits & IR_LOADED);
}

static void need(struct marking *marking, uint32_t id)
{
    if (marking->ops[id])
        return;
    marking->ops[id] = true;
    ARRAY_PUSH(&marking->work, id);
}

static void follow(struct marking *marking, uint32_t id)
{
    const struct ir *ir = marking->ir;
    const struct ir_op *op = &ir->ops.items[id];
    const struct ir_block *block = &ir->blocks.items[op->block];
    if (!marking->blocks[op->block]) {
        marking->blocks[op->block] = true;
        IR_FOREACH (controller, ir, block->controllers)
            need(marking, ir->blocks.items[controller].branch);
    }
    IR_FOREACH (operand, ir, op->operands)
        if (marking->interests[id] == SLICE_WATCHES_UNSET &&
            ir->ops.items[operand].flags & IR_MAY_BE_UNSET)
            need(marking, operand);
    if (is_blind(marking, op))
        return;
    bool needs_data = op->code != IR_ACCESS || op->flags & IR_PER_GROUP ||
                      marking->interests[id] == SLICE_WATCHES_DATA ||
                      (op->flags & (IR_COPIES | IR_FILLS) && touches_private(ir, op));
    IR_FOREACH (operand, ir, op->operands)
        if (needs_data || operand_at != IR_DATA)
            need(marking, operand);
    if (op->code == IR_PHI)
        IR_FOREACH (predecessor, ir, block->predecessors)
            need(marking, ir->blocks.items[predecessor].branch);
    if (op->code == IR_LOAD)
        IR_FOREACH (object, ir, op->targets)
            if (!ir_is_shared(ir, object) && !marking->objects[object])
                marking->objects[object] = marking->has_new_object = true;
}

/* Loads from private memory need every write that could reach them. */
static void need_private_writes(struct marking *marking)
{
    const struct ir *ir = marking->ir;
    for (uint32_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (op->code == IR_STORE ||
            (op->code == IR_ACCESS && !(op->flags & IR_ITEMIZED) && op->uses & IR_ANY_WRITE))
            IR_FOREACH (object, ir, op->targets)
                if (marking->objects[object])
                    need(marking, id);
    }
}

static void mark(struct marking *marking)
{
    for (uint32_t id = 0; id < marking->ir->ops.count; id++)
        if (marking->interests[id])
            need(marking, id);
    while (marking->work.count) {
        follow(marking, marking->work.items[--marking->work.count]);
        if (!marking->work.count && marking->has_new_object) {
            marking->has_new_object = false;
            need_private_writes(marking);
        }
    }
}

static void add_step(struct slice *slice, const struct marking *marking, uint32_t id,
                     uint32_t *step_of)
{
    const struct ir_op *op = &slice->ir->ops.items[id];
    step_of[id] = (uint32_t)slice->steps.count;
    ARRAY_PUSH(&slice->steps, (struct step){.op = op,
                                            .is_watched = marking->interests[id],
                                            .is_blind = is_blind(marking, op)});
}

static void lay_out_block(struct slice *slice, const struct marking *marking, uint32_t number,
                          uint32_t *step_of)
{
    const struct ir *ir = slice->ir;
    const struct ir_block *block = &ir->blocks.items[number];
    struct slice_block *laid = &slice->blocks[number];
    laid->first = laid->first_plain = (uint32_t)slice->steps.count;
    for (uint32_t id = block->first_op; id < (number ? block->branch : ir->ops.count); id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (marking->ops[id] && op->block == number && op->code != IR_BRANCH) {
            add_step(slice, marking, id, step_of);
            laid->first_plain += op->code == IR_PHI;
        }
    }
    laid->end = (uint32_t)slice->steps.count;
    laid->branch = marking->ops[block->branch] ? laid->end : IR_NONE;
    if (laid->branch != IR_NONE)
        add_step(slice, marking, block->branch, step_of);
}

static void link_steps(struct slice *slice, const uint32_t *step_of)
{
    const struct ir *ir = slice->ir;
    ARRAY_FOREACH (step, &slice->steps) {
        step->operands = (uint32_t)slice->links.count;
        IR_FOREACH (operand, ir, step->op->operands)
            ARRAY_PUSH(&slice->links, step_of[operand]);
        if (step->op->operands.count)
            step->operand_width = ir->ops.items[ir_operand(ir, step->op, 0)].width;
    }
    for (uint32_t number = (uint32_t)ir->blocks.count; number-- > 0;) {
        const struct ir_block *block = &ir->blocks.items[number];
        struct slice_block *laid = &slice->blocks[number];
        bool is_idle = laid->first == laid->end && laid->branch == IR_NONE;
        laid->entry = number;
        if (is_idle && block->loop != number && block->rejoin > number)
            laid->entry = block->rejoin == IR_NONE ? IR_NONE : slice->blocks[block->rejoin].entry;
    }
}

static void list_parameters(struct slice *slice)
{
    uint32_t count = slice->ir->header.parameter_count;
    bool *matters = alloc_zeroed(count, sizeof *matters);
    ARRAY_FOREACH (step, &slice->steps)
        if ((step->op->code == IR_ARGUMENT || step->op->code == IR_ADDRESS) &&
            step->op->object < count)
            matters[step->op->object] = true;
    for (uint32_t index = 0; index < count; index++)
        if (matters[index])
            ARRAY_PUSH(&slice->parameters, index);
    free(matters);
}

struct slice *slice_new(const struct ir *ir, const uint8_t *interests, bool follows_unknowns)
{
    struct marking marking = {.ir = ir,
                              .interests = interests,
                              .follows_unknowns = follows_unknowns,
                              .ops = alloc_zeroed(ir->ops.count, sizeof(bool)),
                              .blocks = alloc_zeroed(ir->blocks.count, sizeof(bool)),
                              .objects = alloc_zeroed(ir->objects.count, sizeof(bool))};
    mark(&marking);
    struct slice *slice = NEW(struct slice);
    slice->ir = ir;
    slice->blocks = alloc_zeroed(ir->blocks.count, sizeof *slice->blocks);
    uint32_t *step_of = alloc_resize(NULL, ir->ops.count, sizeof *step_of);
    memset(step_of, 0xff, ir->ops.count * sizeof *step_of);
    for (uint32_t block = 0; block < ir->blocks.count; block++)
        lay_out_block(slice, &marking, block, step_of);
    link_steps(slice, step_of);
    list_parameters(slice);
    free(step_of);
    free(marking.ops);
    free(marking.blocks);
    free(marking.objects);
    ARRAY_FREE(&marking.work);
    return slice;
}

void slice_free(struct slice *slice)
{
    if (!slice)
        return;
    ARRAY_FREE(&slice->steps);
    ARRAY_FREE(&slice->links);
    ARRAY_FREE(&slice->parameters);
    free(slice->blocks);
    free(slice);
}

uint64_t key_with_argument(uint64_t key, const struct kernel_argument *argument)
{
    key = key_with(key, argument->size << 8 | (unsigned)argument->forbidden_uses << 3 |
                            (unsigned)argument->has_unknown_bounds << 2 | argument->form);
    if (argument->form == KERNEL_ARG_VALUE)
        return key_with(key, XXH3_64bits(argument->value, argument->size));
    const struct kernel_image *image = argument->image;
    for (unsigned axis = 0; image && axis < 3; axis++)
        key = key_with(key_with(key, image->extent[axis]),
                       axis ? image->pitch[axis - 1] : image->pixel_size);
    return argument->slack ? key_with(key, argument->slack) : key;
}

uint64_t slice_key(const struct slice *slice, const struct kernel_launch *launch)
{
    const struct trace_geometry *geometry = &launch->geometry;
    uint64_t key = geometry->dimensions;
    for (unsigned d = 0; d < geometry->dimensions && d < 3; d++)
        key = key_with(key_with(key_with(key, geometry->offset[d]), geometry->global[d]),
                       geometry->local[d]);
    ARRAY_FOREACH (index, &slice->parameters)
        if (*index < launch->argument_count)
            key = key_with_argument(key, &launch->arguments[*index]);
    return key;
}
