/* What each value and block depends on, in any launch. */
#include "kernel/lower/stages.h"

static bool gain(uint8_t *traits, unsigned more)
{
    bool changes = more & ~*traits;
    *traits |= (uint8_t)more;
    return changes;
}

static unsigned traits_of_read(const struct ir *ir, const struct ir_op *op, const uint8_t *contents)
{
    unsigned traits = 0;
    IR_FOREACH (object, ir, op->targets) {
        if (!ir_is_shared(ir, object))
            traits |= contents[object];
        else if (op->atomic)
            traits |= IR_LOADED | IR_POLLED | IR_VARYING;
        else
            traits |= IR_LOADED | (op->flags & IR_VOLATILE ? IR_POLLED : 0);
    }
    return traits;
}

/* `contents` has the traits of what each private object holds. */
static bool spread_traits(struct ir *ir, struct ir_op *op, uint8_t *contents)
{
    const struct ir_block *block = &ir->blocks.items[op->block];
    unsigned traits = op->code == IR_GLOBAL_ID || op->code == IR_LOCAL_ID ? IR_VARYING : 0;
    IR_FOREACH (operand, ir, op->operands)
        traits |= ir->ops.items[operand].traits;
    if (op->code == IR_PHI)
        IR_FOREACH (decider, ir, block->deciders)
            traits |= ir_branch_traits(ir, decider);
    if (op->code == IR_LOAD || (op->code == IR_ACCESS && op->uses & KERNEL_READS))
        traits |= traits_of_read(ir, op, contents);
    if (op->flags & IR_COPIES) /* the read of the source comes just before */
        traits |= op[-1].traits;
    if (op->code == IR_COLLECTIVE)
        traits &= ~(unsigned)IR_VARYING;
    bool changed = gain(&op->traits, traits);
    if (op->code != IR_LOAD && op->uses & IR_ANY_WRITE)
        IR_FOREACH (object, ir, op->targets)
            changed |= gain(&contents[object], traits | block->traits);
    return changed;
}

void find_traits(struct ir *ir)
{
    uint8_t *contents = alloc_zeroed(ir->objects.count, 1);
    for (bool changed = true; changed;) {
        changed = false;
        ARRAY_FOREACH (op, &ir->ops)
            changed |= spread_traits(ir, op, contents);
        ARRAY_FOREACH (block, &ir->blocks)
            IR_FOREACH (controller, ir, block->controllers)
                changed |= gain(&block->traits, ir->blocks.items[controller].traits |
                                                    ir_branch_traits(ir, controller));
    }
    free(contents);
}
