/* The objects that each access may reach in any launch, and so how each object is used. */
#include "kernel/lower/stages.h"

enum { MAX_GUESS_DEPTH = 8 };

/* For each op, the set of objects that it may be an address in, or NULL for none. */
struct provenance {
    struct ir *ir;
    size_t words;
    uint64_t **sets;
    uint64_t *escaped; /* objects whose address was stored */
};

static bool set_has(const uint64_t *set, uint32_t object)
{
    return set && set[object / 64] >> object % 64 & 1;
}

static void set_add(const struct provenance *facts, uint64_t **set, uint32_t object)
{
    if (!*set)
        *set = alloc_zeroed(facts->words, sizeof **set);
    (*set)[object / 64] |= UINT64_C(1) << object % 64;
}

static bool set_merge(const struct provenance *facts, uint64_t **set, const uint64_t *more)
{
    if (!more)
        return false;
    if (!*set)
        *set = alloc_zeroed(facts->words, sizeof **set);
    uint64_t gained = 0;
    for (size_t i = 0; i < facts->words; i++) {
        gained |= more[i] & ~(*set)[i];
        (*set)[i] |= more[i];
    }
    return gained;
}

static bool passes_address(const struct ir_op *op, uint32_t operand)
{
    if (op->code == IR_OFFSET)
        return operand == 0;
    if (op->code == IR_SELECT)
        return operand > 0;
    return op->code >= IR_PHI && op->code < IR_LOAD && op->width != 1;
}

static bool spread_addresses(struct provenance *facts)
{
    const struct ir *ir = facts->ir;
    bool changed = false;
    for (uint32_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        bool could_be_pointer =
            (!op->width || op->width == ir->header.pointer_width) && !(op->flags & IR_IS_FLOAT);
        if (op->code == IR_ADDRESS)
            set_add(facts, &facts->sets[id], op->object);
        else if ((op->code == IR_LOAD || op->code == IR_ARGUMENT) && could_be_pointer)
            set_add(facts, &facts->sets[id], ir->header.parameter_count);
        else if (op->code == IR_STORE)
            set_merge(facts, &facts->escaped, facts->sets[ir_operand(ir, op, 1)]);
        else if (op->code == IR_ACCESS && op->atomic && op->uses & IR_ANY_WRITE)
            set_merge(facts, &facts->escaped, facts->sets[ir_operand(ir, op, IR_DATA)]);
        IR_FOREACH (operand, ir, op->operands)
            if (passes_address(op, operand_at))
                changed |= set_merge(facts, &facts->sets[id], facts->sets[operand]);
    }
    return changed;
}

static bool lies_in(enum ir_object_kind kind, enum ir_space space)
{
    switch (space) {
    case IR_IN_PRIVATE:
        return kind == IR_PRIVATE || kind == IR_VALUE || kind == IR_TABLE;
    case IR_IN_LOCAL:
        return kind == IR_LOCAL;
    case IR_IN_ANY:
        return true;
    default:
        return kind != IR_PRIVATE && kind != IR_VALUE && kind != IR_LOCAL;
    }
}

static void list_targets(const struct provenance *facts, struct ir_op *op, uint32_t *targets)
{
    struct ir *ir = facts->ir;
    const uint64_t *set = facts->sets[ir_operand(ir, op, 0)];
    bool is_loaded = !set || set_has(set, ir->header.parameter_count);
    size_t count = 0;
    for (uint32_t object = 0; object < ir->objects.count; object++) {
        bool is_direct = set_has(set, object);
        if ((is_direct && op->code == IR_TEXEL) ||
            ((is_direct || (is_loaded && set_has(facts->escaped, object))) &&
             lies_in(ir->objects.items[object].kind, op->space)))
            targets[count++] = object;
    }
    op->targets = emit_list(ir, targets, count);
}

void find_targets(struct ir *ir)
{
    struct provenance facts = {ir, ir->objects.count / 64 + 1,
                               alloc_zeroed(ir->ops.count, sizeof(uint64_t *)), NULL};
    for (uint32_t object = ir->header.parameter_count; object < ir->objects.count; object++)
        if (ir->objects.items[object].kind == IR_ELSEWHERE ||
            ir->objects.items[object].kind == IR_GLOBAL)
            set_add(&facts, &facts.escaped, object);
    while (spread_addresses(&facts))
        continue;
    uint32_t *targets = alloc_zeroed(ir->objects.count, sizeof *targets);
    ARRAY_FOREACH (op, &ir->ops)
        if (op->code >= IR_LOAD && op->code <= IR_TEXEL)
            list_targets(&facts, op, targets);
    for (size_t id = 0; id < ir->ops.count; id++)
        free(facts.sets[id]);
    free(facts.sets);
    free(facts.escaped);
    free(targets);
}

/* A compare-and-swap loop often starts from a plain read, and the swap makes up for a stale one. */
static void promote_guesses(struct ir *ir, const struct ir_op *swap, uint32_t id, unsigned depth)
{
    struct ir_op *op = &ir->ops.items[id];
    if (op->code == IR_LOAD && !op->atomic && ir_share_target(ir, op, swap)) {
        struct ir_op *read = op - 1;
        if (read->code == IR_ACCESS && read->uses == KERNEL_READS && op->targets.count == 1 &&
            ir_is_shared(ir, ir_link(ir, op->targets, 0)))
            read->uses = KERNEL_READS_ATOMICALLY;
    } else if (depth && (op->code == IR_PHI || ir_repacks(ir, op))) {
        IR_FOREACH (operand, ir, op->operands)
            promote_guesses(ir, swap, operand, depth - 1);
    }
}

void find_uses(struct ir *ir)
{
    ARRAY_FOREACH (op, &ir->ops)
        if (op->code == IR_LOAD && op->atomic == IR_ATOMIC_COMPARE)
            promote_guesses(ir, op, ir_operand(ir, op, 1), MAX_GUESS_DEPTH);
    ARRAY_FOREACH (op, &ir->ops)
        if (ir_is_access(op) && !ir->blocks.items[op->block].is_dead)
            IR_FOREACH (object, ir, op->targets)
                ir->objects.items[object].uses |= op->uses;
}
