/* One kernel, with every call inlined and every vector taken apart, in the form that clrace-lower
 * hands to the analyzer. Everything is named by its index, so the arrays travel as they are.
 *
 * Values are in SSA form, and leave a loop only through a phi. Blocks are ordered so that each edge
 * goes forward unless it returns to a loop's header, and the blocks of a loop are consecutive. */
#ifndef CLRACE_KERNEL_IR_IR_H
#define CLRACE_KERNEL_IR_IR_H

#include "base/array.h"
#include "kernel/ir/summary.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define IR_NONE UINT32_MAX

enum { IR_ANY_WRITE = KERNEL_WRITES | KERNEL_WRITES_ATOMICALLY };

enum ir_code {
    IR_CONSTANT, /* `number`; floats are their bits */
    IR_ARGUMENT, /* the bytes of parameter `object` from offset `number` */
    IR_UNSET,    /* what a private variable holds before its first assignment */
    IR_ADDRESS,  /* of `object` */
    /* Geometry. The operand is the dimension. */
    IR_GLOBAL_ID,
    IR_LOCAL_ID,
    IR_GROUP_ID,
    IR_GLOBAL_SIZE,
    IR_LOCAL_SIZE,
    IR_ENQUEUED_LOCAL_SIZE,
    IR_GROUP_COUNT,
    IR_GLOBAL_OFFSET,
    IR_WORK_DIMENSIONS,
    IR_IMAGE_EXTENT, /* of the operand, along axis `number` */
    IR_PHI,          /* an operand per predecessor */
    IR_SELECT,
    IR_OFFSET, /* a pointer plus bytes */
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_DIVIDE,
    IR_REMAINDER,
    IR_SHIFT_LEFT,
    IR_SHIFT_RIGHT,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_MINIMUM,
    IR_MAXIMUM,
    IR_EQUAL,
    IR_LESS,
    IR_RESIZE,
    IR_FIT_24_BITS, /* the operand of mul24, whose result is not defined for wider ones */
    IR_LEADING_ZEROS,
    IR_TRAILING_ZEROS,
    IR_COUNT_ONES,
    IR_FLOAT_ADD,
    IR_FLOAT_MULTIPLY,
    IR_FLOAT_COMPARE, /* `number` holds the outcomes that give true */
    IR_FLOAT_RESIZE,
    IR_TO_FLOAT,
    IR_FROM_FLOAT,
    IR_COPY_EVENT, /* the operand, or a new event if that is 0 */
    IR_OPAQUE,     /* some function of its operands */
    IR_COLLECTIVE, /* the same, over the whole work-group, with one result for all */
    /* What memory gives and takes, a lane at a time, `number` bytes past the first operand. An
     * atomic load has the operation's other operands too, the expected value first. */
    IR_LOAD,
    IR_STORE,
    /* Which memory is touched. */
    IR_ACCESS,  /* enum ir_access_operand */
    IR_TEXEL,   /* the image and three coordinates, or the image alone for any texel; the first
                   `number` coordinates must lie inside it */
    IR_INDEX,   /* the next access's pointer, and its index in a member or row of `number`
                   elements */
    IR_BARRIER, /* enum ir_fence bits, then the arguments or the events of the call */
    IR_BRANCH   /* the condition and a constant per successor but the last, which is the default */
};

enum ir_access_operand { IR_POINTER, IR_LENGTH, IR_DATA, IR_REPEATS, IR_STRIDE };
enum ir_fence {
    IR_FENCES_LOCAL = 1,
    IR_FENCES_GLOBAL = 2,
    IR_FENCES_IMAGES = 4,
    IR_FENCES_ALL = 7
};
enum ir_float_outcome { IR_IS_EQUAL = 1, IR_IS_GREATER = 2, IR_IS_LESS = 4, IR_IS_UNORDERED = 8 };

enum ir_flag {
    IR_SIGNED = 1 << 0,
    IR_VOLATILE = 1 << 1,
    IR_ANYWHERE = 1 << 2,     /* an access by a function that clrace does not know */
    IR_ITEMIZED = 1 << 3,     /* IR_STOREs follow this write */
    IR_COPIES = 1 << 4,       /* the data of this write is a pointer to its source */
    IR_FILLS = 1 << 5,        /* the data of this write is a byte to repeat */
    IR_PER_GROUP = 1 << 6,    /* an asynchronous copy; its data is its event */
    IR_MAY_ORDER = 1 << 7,    /* a barrier that need not be reached by the whole work-group */
    IR_UNORDERING = 1 << 8,   /* a barrier that all must reach, but that orders nothing */
    IR_GLOBAL_INDEX = 1 << 9, /* group id * local size + local id, in dimension `number` */
    IR_IS_FLOAT = 1 << 10,
    IR_SAMPLED = 1 << 11,  /* a coordinate outside the image may be clamped */
    IR_REWRITES = 1 << 12, /* a write of the lanes that an assignment to other lanes leaves alone */
    IR_IMPURE = 1 << 13,   /* an opaque result that may change though its operands do not */
    IR_ENDS_COPIES =
        1 << 14, /* a barrier that waits for its events; for unknown ones if it has none */
    IR_ON_FAILURE = 1 << 15,   /* a write that a compare-and-swap makes only if it fails */
    IR_MAY_BE_UNSET = 1 << 16, /* IR_UNSET, or a phi that may give it */
    IR_MAY_USE_UNSET = 1 << 17 /* another op with such an operand, which has some effect */
};

enum ir_atomic {
    IR_PLAIN,
    IR_ATOMIC_READ,
    IR_ATOMIC_SET, /* stores, exchanges and bit operations */
    IR_ATOMIC_UP,
    IR_ATOMIC_DOWN,
    IR_ATOMIC_BOUND, /* minimum and maximum */
    IR_ATOMIC_COMPARE
};

/* What a value depends on, through data or control. */
enum ir_trait {
    IR_VARYING = 1, /* may differ within a work-group */
    IR_LOADED = 2,  /* memory that work-items share */
    IR_POLLED = 4,  /* an atomic or volatile read */
    IR_INEXACT = 8  /* a built-in function that each device may round in its own way */
};

enum ir_space { IR_IN_PRIVATE, IR_IN_GLOBAL, IR_IN_CONSTANT, IR_IN_LOCAL, IR_IN_ANY };

struct ir_list {
    uint32_t first, count; /* in ir.links */
};

struct ir_op {
    uint64_t number;
    struct ir_list operands;
    struct ir_list targets; /* the objects that a memory operation may reach */
    uint32_t block, place;
    uint32_t object; /* for a barrier, its function's name in ir.bytes */
    uint32_t flags;
    uint8_t code;
    uint8_t width; /* bits; 0 for a value that is not modelled */
    uint8_t traits, atomic, space;
    uint8_t uses;  /* enum kernel_use */
    uint8_t scope; /* enum kernel_scope, of an atomic access */
    uint8_t padding;
};

struct ir_block {
    uint32_t first_op, branch; /* constants in this range belong to block 0 */
    uint32_t loop;             /* the header of the innermost loop around it, or IR_NONE */
    uint32_t outer, last;      /* for a header: the loop around this one, and its last block */
    uint32_t rejoin;           /* its post-dominator, or IR_NONE */
    struct ir_list predecessors, successors;
    struct ir_list controllers; /* blocks whose branches directly decide whether this one runs */
    struct ir_list deciders;    /* blocks whose branches decide what its phis give */
    uint8_t traits;             /* of all the branches that lead here */
    bool is_dead;
    bool may_hold_lock; /* in or after a loop that could be waiting for another work-item */
    uint8_t padding;
};

enum ir_object_kind {
    IR_BUFFER,    /* a parameter: global or constant pointer, image or pipe */
    IR_VALUE,     /* a parameter passed by value */
    IR_ELSEWHERE, /* whatever a pointer that comes from memory points to */
    IR_GLOBAL,
    IR_LOCAL,
    IR_TABLE,
    IR_PRIVATE
};

struct ir_object {
    uint32_t kind;
    uint32_t name;            /* in ir.bytes */
    uint32_t data, data_size; /* a table's contents, in ir.bytes */
    uint32_t uses;
    uint32_t size; /* 0 if the launch gives it, or nothing does */
};

struct ir_place {
    uint32_t file, line; /* the file's name is in ir.bytes */
};

struct ir {
    struct ir_header {
        uint32_t parameter_count; /* they are the first objects, and IR_ELSEWHERE is the next */
        uint32_t pointer_width;
        uint32_t required_size[3];   /* 0 for none */
        uint32_t releases, acquires; /* enum kernel_scope */
        uint32_t fences; /* enum ir_fence bits: what its fences, as against its barriers, name */
    } header;
    ARRAY(struct ir_op) ops;
    ARRAY(struct ir_block) blocks;
    ARRAY(struct ir_object) objects;
    ARRAY(struct ir_place) places;
    ARRAY(uint32_t) links;
    ARRAY(char) bytes;
};

/* `item` takes each index in the list. The links may grow meanwhile. */
#define IR_FOREACH(item, ir, list)       \
    for (uint32_t item##_at = 0, (item); \
         item##_at < (list).count && ((item) = ir_link(ir, list, item##_at), true); item##_at++)

static inline uint32_t ir_link(const struct ir *ir, struct ir_list list, uint32_t index)
{
    return ir->links.items[list.first + index];
}

/* IR_NONE for one that is absent. */
static inline uint32_t ir_operand(const struct ir *ir, const struct ir_op *op, uint32_t index)
{
    return index < op->operands.count ? ir_link(ir, op->operands, index) : IR_NONE;
}

static inline uint32_t ir_condition(const struct ir *ir, uint32_t block)
{
    return ir_operand(ir, &ir->ops.items[ir->blocks.items[block].branch], 0);
}

static inline unsigned ir_branch_traits(const struct ir *ir, uint32_t block)
{
    uint32_t condition = ir_condition(ir, block);
    return condition == IR_NONE ? 0 : ir->ops.items[condition].traits;
}

static inline bool ir_in_loop(const struct ir *ir, uint32_t header, uint32_t block)
{
    return header <= block && block <= ir->blocks.items[header].last;
}

static inline bool ir_is_access(const struct ir_op *op)
{
    return op->code == IR_ACCESS || op->code == IR_TEXEL;
}

static inline bool ir_is_shared(const struct ir *ir, uint32_t object)
{
    uint32_t kind = ir->objects.items[object].kind;
    return kind != IR_VALUE && kind != IR_TABLE && kind != IR_PRIVATE;
}

/* Whether it is atomic towards every work-item that can reach its memory. */
static inline bool ir_is_fully_atomic(const struct ir_op *op)
{
    return !(op->uses & (KERNEL_READS | KERNEL_WRITES)) &&
           op->scope >= (op->space == IR_IN_LOCAL ? KERNEL_SCOPE_WORK_GROUP : KERNEL_SCOPE_DEVICE);
}

static inline uint64_t ir_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

bool ir_list_has(const struct ir *ir, struct ir_list list, uint32_t item);
bool ir_share_target(const struct ir *ir, const struct ir_op *a, const struct ir_op *b);
/* Whether two values are visibly computed in the same way. Loads of one address count as alike. */
bool ir_are_alike(const struct ir *ir, uint32_t a, uint32_t b);
/* Whether an op only takes its operands' bits apart or puts them together, as a union does. */
bool ir_repacks(const struct ir *ir, const struct ir_op *op);
/* Whether a loop holds a barrier that orders the whole work-group. */
bool ir_loop_has_barrier(const struct ir *ir, uint32_t header);
/* Whether control can pass along an edge. */
bool ir_takes_edge(const struct ir *ir, uint32_t from, uint32_t to);
/* Whether a block's branch can leave a loop. */
bool ir_exits_loop(const struct ir *ir, uint32_t header, uint32_t block);

bool ir_write(const struct ir *ir, FILE *file);
bool ir_read(struct ir *ir, const char *bytes, size_t size);
void ir_free(struct ir *ir);

#endif
