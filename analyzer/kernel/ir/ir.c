#include "kernel/ir/ir.h"

#include <clrace/records.h>
#include <string.h>

#define EACH_ARRAY(apply, ir)                                                                      \
    (apply(&(ir)->ops) && apply(&(ir)->blocks) && apply(&(ir)->objects) && apply(&(ir)->places) && \
     apply(&(ir)->links) && apply(&(ir)->bytes))

/* Tells the work of a clrace-lower from another release. */
static const char signature[] = "clrace-ir " CLRACE_VERSION;

bool ir_list_has(const struct ir *ir, struct ir_list list, uint32_t item)
{
    IR_FOREACH (other, ir, list)
        if (other == item)
            return true;
    return false;
}

bool ir_share_target(const struct ir *ir, const struct ir_op *a, const struct ir_op *b)
{
    IR_FOREACH (object, ir, a->targets)
        if (ir_list_has(ir, b->targets, object))
            return true;
    return false;
}

static bool are_alike(const struct ir *ir, uint32_t a, uint32_t b, unsigned depth)
{
    const struct ir_op *x = &ir->ops.items[a], *y = &ir->ops.items[b];
    if (a == b || !depth || x->code != y->code || x->code <= IR_ADDRESS || x->code == IR_PHI ||
        x->number != y->number || x->operands.count != y->operands.count || x->operands.count > 3)
        return a == b;
    IR_FOREACH (operand, ir, x->operands)
        if (!are_alike(ir, operand, ir_operand(ir, y, operand_at), depth - 1))
            return false;
    return true;
}

bool ir_are_alike(const struct ir *ir, uint32_t a, uint32_t b)
{
    enum { MAX_DEPTH = 6 };
    return are_alike(ir, a, b, MAX_DEPTH);
}

bool ir_repacks(const struct ir *ir, const struct ir_op *op)
{
    if (op->code < IR_ADD || op->code > IR_RESIZE)
        return false;
    const struct ir_op *last = &ir->ops.items[ir_operand(ir, op, op->operands.count - 1)];
    if (op->code == IR_SHIFT_LEFT || op->code == IR_SHIFT_RIGHT)
        return last->code == IR_CONSTANT;
    return op->code == IR_RESIZE ||
           ((op->code == IR_ADD || op->code == IR_OR) && last->code == IR_SHIFT_LEFT);
}

bool ir_loop_has_barrier(const struct ir *ir, uint32_t header)
{
    const struct ir_block *loop = &ir->blocks.items[header];
    for (uint32_t id = loop->first_op; id < ir->blocks.items[loop->last].branch; id++)
        if (ir->ops.items[id].code == IR_BARRIER &&
            !(ir->ops.items[id].flags & (IR_MAY_ORDER | IR_UNORDERING)))
            return true;
    return false;
}

/* The only successor that a branch on a constant takes, or IR_NONE. */
static uint32_t fixed_successor(const struct ir *ir, uint32_t block)
{
    uint32_t condition = ir_condition(ir, block);
    if (condition == IR_NONE || ir->ops.items[condition].code != IR_CONSTANT)
        return IR_NONE;
    const struct ir_block *from = &ir->blocks.items[block];
    uint32_t taken = 0;
    for (; taken + 1 < from->successors.count; taken++) {
        uint32_t label = ir_operand(ir, &ir->ops.items[from->branch], taken + 1);
        if (ir->ops.items[label].number == ir->ops.items[condition].number)
            break;
    }
    return ir_link(ir, from->successors, taken);
}

bool ir_takes_edge(const struct ir *ir, uint32_t from, uint32_t to)
{
    uint32_t fixed = fixed_successor(ir, from);
    return !ir->blocks.items[from].is_dead && (fixed == IR_NONE || fixed == to);
}

bool ir_exits_loop(const struct ir *ir, uint32_t header, uint32_t block)
{
    IR_FOREACH (next, ir, ir->blocks.items[block].successors)
        if (!ir_in_loop(ir, header, next) && ir_takes_edge(ir, block, next))
            return true;
    return false;
}

static bool put(FILE *file, const void *items, size_t count, size_t size)
{
    return fwrite(&count, sizeof count, 1, file) == 1 &&
           (!count || fwrite(items, size, count, file) == count);
}

bool ir_write(const struct ir *ir, FILE *file)
{
#define PUT(array) put(file, (array)->items, (array)->count, sizeof *(array)->items)
    return fwrite(signature, sizeof signature, 1, file) == 1 &&
           fwrite(&ir->header, sizeof ir->header, 1, file) == 1 && EACH_ARRAY(PUT, ir);
}

struct cursor {
    const char *at, *end;
};

static void *take(struct cursor *cursor, size_t *count, size_t size)
{
    if ((size_t)(cursor->end - cursor->at) < sizeof *count)
        return NULL;
    memcpy(count, cursor->at, sizeof *count);
    cursor->at += sizeof *count;
    if (*count > (size_t)(cursor->end - cursor->at) / size)
        return NULL;
    const char *items = cursor->at;
    cursor->at += *count * size;
    return alloc_copy(items, *count * size);
}

bool ir_read(struct ir *ir, const char *bytes, size_t size)
{
    size_t prefix = sizeof signature + sizeof ir->header;
    if (size < prefix || memcmp(bytes, signature, sizeof signature) != 0)
        return false;
    memcpy(&ir->header, bytes + sizeof signature, sizeof ir->header);
    struct cursor cursor = {bytes + prefix, bytes + size};
#define TAKE(array) ((array)->items = take(&cursor, &(array)->count, sizeof *(array)->items))
    return EACH_ARRAY(TAKE, ir) && cursor.at == cursor.end;
}

void ir_free(struct ir *ir)
{
#define DROP(array) (ARRAY_FREE(array), true)
    (void)EACH_ARRAY(DROP, ir);
}
