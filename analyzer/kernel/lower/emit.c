#include "kernel/lower/emit.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#include <uthash.h>

enum { MAX_OPS = 1000000, MAX_LINKS = 16000000 };

struct table {
    UT_hash_handle hh;
    struct lanes lanes;
    char key[];
};

void lower_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "error: %s\n", alloc_vformat(format, arguments));
    va_end(arguments);
    _exit(1);
}

bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

struct lanes *table_find(struct table *table, const void *key, size_t size)
{
    struct table *entry;
    HASH_FIND(hh, table, key, size, entry);
    return entry ? &entry->lanes : NULL;
}

struct lanes *table_add(struct table **table, const void *key, size_t size, struct lanes lanes)
{
    struct table *entry = alloc_zeroed(1, sizeof *entry + size);
    entry->lanes = lanes;
    memcpy(entry->key, key, size);
    HASH_ADD_KEYPTR(hh, *table, entry->key, size, entry);
    return &entry->lanes;
}

struct ir_list emit_list(struct ir *ir, const uint32_t *items, size_t count)
{
    if (ir->links.count + count > MAX_LINKS)
        lower_fail("it is too large");
    struct ir_list list = {(uint32_t)ir->links.count, (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&ir->links, items[i]);
    return list;
}

uint32_t emit_text(struct lowering *to, const char *text, size_t size)
{
    struct lanes *known = table_find(to->texts, text, size);
    if (known)
        return known->ops[0];
    uint32_t start = (uint32_t)to->ir.bytes.count;
    for (size_t i = 0; i < size; i++)
        ARRAY_PUSH(&to->ir.bytes, text[i]);
    ARRAY_PUSH(&to->ir.bytes, '\0');
    table_add(&to->texts, text, size, one_lane(start));
    return start;
}

uint32_t emit_op(struct lowering *to, struct ir_op op, const uint32_t *operands, size_t count)
{
    if (to->ir.ops.count == MAX_OPS)
        lower_fail("it has more than %d operations once its calls are inlined", MAX_OPS);
    op.operands = emit_list(&to->ir, operands, count);
    bool is_undefined = op.code == IR_OPAQUE && !count && !op.width && !op.traits;
    op.block = op.code <= IR_ADDRESS || is_undefined ? 0 : to->block;
    op.place = to->place;
    ARRAY_PUSH(&to->ir.ops, op);
    return (uint32_t)to->ir.ops.count - 1;
}

uint32_t emit_constant(struct lowering *to, unsigned width, uint64_t number)
{
    uint64_t key[] = {width, number & ir_mask(width)};
    struct lanes *known = table_find(to->constants, key, sizeof key);
    if (known)
        return known->ops[0];
    struct ir_op op = {
        .code = width ? IR_CONSTANT : IR_OPAQUE, .width = (uint8_t)width, .number = key[1]};
    return table_add(&to->constants, key, sizeof key, one_lane(emit_op(to, op, NULL, 0)))->ops[0];
}

unsigned width_of(const struct lowering *to, uint32_t op)
{
    return to->ir.ops.items[op].width;
}

/* Looks through changes of width that keep a work-item's index intact. */
static const struct ir_op *without_resizes(const struct ir *ir, uint32_t id)
{
    const struct ir_op *op = &ir->ops.items[id];
    while (op->code == IR_RESIZE && op->width >= 32)
        op = &ir->ops.items[ir_operand(ir, op, 0)];
    return op;
}

static bool is_query(const struct ir *ir, uint32_t id, enum ir_code code, uint32_t dimension)
{
    const struct ir_op *op = without_resizes(ir, id);
    return op->code == code && ir_operand(ir, op, 0) == dimension;
}

/* group id * local size + local id has a value even where the driver chooses the local size. */
static void mark_global_index(const struct ir *ir, struct ir_op *sum, uint32_t a, uint32_t b)
{
    const struct ir_op *product = without_resizes(ir, a), *id = without_resizes(ir, b);
    if (product->code != IR_MULTIPLY || id->code != IR_LOCAL_ID)
        return;
    uint32_t dimension = ir_operand(ir, id, 0);
    const struct ir_op *which = &ir->ops.items[dimension];
    for (uint32_t side = 0; side < 2 && which->code == IR_CONSTANT && which->number < 3; side++)
        if (is_query(ir, ir_operand(ir, product, side), IR_GROUP_ID, dimension) &&
            is_query(ir, ir_operand(ir, product, !side), IR_LOCAL_SIZE, dimension)) {
            sum->flags |= IR_GLOBAL_INDEX;
            sum->number = which->number;
        }
}

uint32_t emit_binary(struct lowering *to, enum ir_code code, bool is_signed, uint32_t a, uint32_t b)
{
    uint8_t width = (uint8_t)width_of(to, a);
    struct ir_op op = {.code = (uint8_t)(width && width_of(to, b) ? code : IR_OPAQUE),
                       .width = code == IR_EQUAL || code == IR_LESS ? 1 : width,
                       .flags = is_signed ? IR_SIGNED : 0};
    if (op.code == IR_ADD) {
        mark_global_index(&to->ir, &op, a, b);
        mark_global_index(&to->ir, &op, b, a);
    }
    return EMIT(to, op, a, b);
}

uint32_t emit_with(struct lowering *to, enum ir_code code, bool is_signed, uint32_t a, uint64_t b)
{
    return emit_binary(to, code, is_signed, a, emit_constant(to, width_of(to, a), b));
}

uint32_t emit_unary(struct lowering *to, enum ir_code code, bool is_signed, unsigned width,
                    uint32_t a)
{
    struct ir_op op = {.code = (uint8_t)(width && width_of(to, a) ? code : IR_OPAQUE),
                       .width = (uint8_t)width,
                       .flags = is_signed ? IR_SIGNED : 0};
    return EMIT(to, op, a);
}

uint32_t emit_resize(struct lowering *to, bool is_signed, unsigned width, uint32_t a)
{
    return width == width_of(to, a) ? a : emit_unary(to, IR_RESIZE, is_signed, width, a);
}

uint32_t emit_select(struct lowering *to, uint32_t condition, uint32_t a, uint32_t b)
{
    return EMIT(to, OP(.code = IR_SELECT, .width = (uint8_t)width_of(to, a)), condition, a, b);
}

void emit_barrier(struct lowering *to, const char *function, uint32_t flags,
                  const uint32_t *operands, size_t count)
{
    uint32_t name = emit_text(to, function, strlen(function));
    emit_op(to, OP(.code = IR_BARRIER, .flags = flags, .object = name), operands, count);
}

struct lanes one_lane(uint32_t op)
{
    return (struct lanes){1, {op}};
}

uint32_t lane_at(const struct lanes *lanes, uint32_t index)
{
    return lanes->ops[index < lanes->count ? index : 0];
}
