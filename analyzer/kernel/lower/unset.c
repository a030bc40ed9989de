/* Marks where a private variable may be used before it has a value. */
#include "kernel/lower/stages.h"

static bool has_unset_operand(const struct ir *ir, const struct ir_op *op)
{
    IR_FOREACH (operand, ir, op->operands)
        if (ir->ops.items[operand].flags & IR_MAY_BE_UNSET)
            return true;
    return false;
}

/* By op: whether memory, a barrier or a branch depends on it. Unused lanes of a vector do not. */
static bool *find_effects(const struct ir *ir)
{
    bool *has_effect = alloc_zeroed(ir->ops.count, sizeof *has_effect);
    ARRAY(uint32_t) work = {0};
    for (uint32_t id = 0; id < ir->ops.count; id++)
        if (ir->ops.items[id].code >= IR_STORE &&
            !ir->blocks.items[ir->ops.items[id].block].is_dead) {
            has_effect[id] = true;
            ARRAY_PUSH(&work, id);
        }
    while (work.count) {
        const struct ir_op *op = &ir->ops.items[work.items[--work.count]];
        IR_FOREACH (operand, ir, op->operands)
            if (!has_effect[operand]) {
                has_effect[operand] = true;
                ARRAY_PUSH(&work, operand);
            }
    }
    ARRAY_FREE(&work);
    return has_effect;
}

void find_unset_uses(struct ir *ir)
{
    for (bool changed = true; changed;) {
        changed = false;
        ARRAY_FOREACH (op, &ir->ops)
            if (!(op->flags & IR_MAY_BE_UNSET) &&
                (op->code == IR_UNSET || (op->code == IR_PHI && has_unset_operand(ir, op)))) {
                op->flags |= IR_MAY_BE_UNSET;
                changed = true;
            }
    }
    bool *has_effect = find_effects(ir);
    ARRAY_FOREACH (op, &ir->ops)
        if (op->code != IR_PHI && has_effect[op - ir->ops.items] && has_unset_operand(ir, op))
            op->flags |= IR_MAY_USE_UNSET;
    free(has_effect);
}
