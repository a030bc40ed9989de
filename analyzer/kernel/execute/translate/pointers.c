#include "kernel/execute/translate/pointers.h"

#include "kernel/execute/memory/access.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/operands.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/types.h"
#include "kernel/lower/indexes.h"

enum { MAX_MERGES = 512, MAX_LIKENESS_DEPTH = 6 };

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

static LLVMValueRef without_casts(LLVMValueRef pointer)
{
    while (opcode_of(pointer) == LLVMBitCast || opcode_of(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

/* Where a pointer comes from, through offsets and merges. */
struct jit_lineage {
    LLVMValueRef origin;
    bool may_be_null;
    unsigned merges;
};

/* False if it has several origins. */
static bool follow(struct jit *jit, LLVMValueRef pointer, struct jit_lineage *lineage)
{
    while (opcode_of(pointer = without_casts(pointer)) == LLVMGetElementPtr)
        pointer = LLVMGetOperand(pointer, 0);
    if (LLVMIsAConstantPointerNull(pointer) ||
        LLVMIsUndef(LLVMIsAFreezeInst(pointer) ? LLVMGetOperand(pointer, 0) : pointer))
        return lineage->may_be_null = true;
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer)) {
        lineage->origin = lineage->origin ? lineage->origin : pointer;
        return lineage->origin == pointer;
    }
    struct jit_entry *entry = jit_entry(jit, pointer);
    if (entry->visit == jit->visits)
        return true;
    entry->visit = jit->visits;
    for (int i = !!LLVMIsASelectInst(pointer); i < LLVMGetNumOperands(pointer); i++)
        if (++lineage->merges > MAX_MERGES ||
            !follow(jit, LLVMGetOperand(pointer, (unsigned)i), lineage))
            return false;
    return true;
}

static struct jit_lineage lineage_of(struct jit *jit, LLVMValueRef pointer)
{
    struct jit_lineage lineage = {0};
    jit->visits++;
    return follow(jit, pointer, &lineage) ? lineage : (struct jit_lineage){0};
}

static uint32_t root_of(struct jit *jit, struct jit_lineage lineage)
{
    if (LLVMIsAGlobalVariable(lineage.origin) || LLVMIsAAllocaInst(lineage.origin))
        jit_value_of(jit, lineage.origin);
    const struct jit_entry *entry = jit_entry(jit, lineage.origin);
    return entry->has_root ? entry->root : EXECUTE_NONE;
}

/* An origin that is the only one has been computed by now. */
static void give_origin(struct jit *jit, struct jit_lineage lineage, enum execute_action action)
{
    struct jit_value origin = jit_entry(jit, lineage.origin)->value;
    jit_store(jit, origin.lanes && !lineage.may_be_null ? origin.lanes->bits : jit_word(0),
              JIT_ITEM(origins) + run_action_writes(action) * sizeof(uint64_t));
}

struct jit_pointer jit_pointer_operand(struct jit *jit, LLVMValueRef user, unsigned index)
{
    return (struct jit_pointer){LLVMGetOperand(user, index), *jit_operand(jit, user, index).lanes};
}

struct jit_pointer jit_advance(struct jit *jit, struct jit_pointer pointer, struct jit_lane count,
                               uint64_t size)
{
    LLVMValueRef bytes = jit_binary(jit, LLVMMul, jit_to_word(jit, count.bits), jit_word(size));
    if (bytes != jit_word(0))
        pointer.lane.bits = jit_binary(jit, LLVMAdd, pointer.lane.bits, bytes);
    pointer.lane.taint = jit_worse_taint(jit, pointer.lane.taint, count.taint);
    return pointer;
}

/* Gives how many there are, at most two. */
static unsigned find_usages(struct jit *jit, LLVMValueRef pointer, uint32_t root,
                            struct run_usage **usages)
{
    struct run_program *program = jit->program;
    enum execute_space space;
    bool is_generic = !jit_space_of(LLVMTypeOf(pointer), &space);
    usages[0] = root != EXECUTE_NONE     ? &program->roots.items[root].usage
                : space == EXECUTE_LOCAL ? &program->rootless_local
                                         : &program->rootless_global;
    usages[1] = &program->rootless_local;
    return root != EXECUTE_NONE ? 1 : is_generic ? 2 : space != EXECUTE_PRIVATE;
}

struct run_site *jit_access_site(struct jit *jit, LLVMValueRef pointer, enum execute_action action,
                                 uint32_t size, unsigned alignment)
{
    struct run_site *site = jit_site(jit, action);
    struct jit_lineage lineage = lineage_of(jit, pointer);
    site->root = root_of(jit, lineage);
    if (site->root == EXECUTE_NONE && jit->program->is_careful)
        give_origin(jit, lineage, action);
    site->size = size;
    struct run_usage *usages[2];
    for (unsigned i = 0, n = find_usages(jit, pointer, site->root, usages); i < n; i++) {
        usages[i]->alignments |= size | alignment;
        if (!usages[i]->sites[action])
            usages[i]->sites[action] = site;
    }
    return site;
}

void jit_check_indexes(struct jit *jit, unsigned position, enum execute_action action)
{
    struct inner_indexes indexes = indexes_within(jit->instruction, position);
    struct jit_pointer pointer = jit_pointer_operand(jit, jit->instruction, position);
    for (const struct inner_index *at = indexes.items; at < indexes.items + indexes.count; at++) {
        LLVMValueRef index = jit_resize(jit, jit_value_of(jit, at->value).lanes->bits, 64, true);
        LLVMValueRef is_outside = jit_compare(jit, LLVMIntUGE, index, jit_word(at->length));
        if (!jit->program->is_careful) {
            jit_suspect_if(jit, is_outside);
            continue;
        }
        struct run_site *site = jit_site(jit, action);
        site->root = root_of(jit, lineage_of(jit, pointer.source));
        site->size = at->length;
        LLVMBasicBlockRef after = jit_begin_if(jit, is_outside);
        JIT_CALL(access_misindex, LLVMVoidType(), jit->item, jit_address(site),
                 jit_use(jit, pointer.lane, EXECUTE_ADDRESSES), index);
        jit_end_if(jit, after);
    }
}

void jit_note_atomic(struct jit *jit, LLVMValueRef pointer, const struct run_site *site)
{
    /* Sums of reals, and a minimum beside a signed one, depend on their order. */
    enum run_operation operation = site->number.is_real              ? RUN_REPLACE
                                   : site->operation == RUN_SUBTRACT ? RUN_ADD
                                                                     : site->operation;
    bool is_signed_bound =
        site->number.is_signed && (operation == RUN_MINIMUM || operation == RUN_MAXIMUM);
    struct run_usage *usages[2];
    for (unsigned i = 0, n = find_usages(jit, pointer, site->root, usages); i < n; i++) {
        if (site->operation != RUN_KEEP)
            usages[i]->operations |= 1U << operation << (is_signed_bound ? RUN_XOR : 0);
        usages[i]->is_order_seen |= site->is_result_used;
        if (site->operation == RUN_COMPARE && !usages[i]->sites[EXECUTE_READS_ATOMICALLY])
            usages[i]->sites[EXECUTE_READS_ATOMICALLY] = site;
    }
    jit->program->may_acquire |= site->is_result_used;
}

bool jit_note_polling(struct jit *jit, LLVMValueRef pointer)
{
    uint32_t root = root_of(jit, lineage_of(jit, pointer));
    enum execute_space space;
    jit_space_of(LLVMTypeOf(pointer), &space);
    space = root == EXECUTE_NONE ? space : jit->program->roots.items[root].space;
    jit->program->may_acquire |= space != EXECUTE_PRIVATE;
    bool waits = space == EXECUTE_GLOBAL &&
                 jit_entry(jit, LLVMGetInstructionParent(jit->instruction))->is_in_loop;
    jit->program->may_wait |= waits;
    return waits;
}

static bool are_alike(LLVMValueRef a, LLVMValueRef b, unsigned depth)
{
    a = without_casts(a);
    b = without_casts(b);
    if (a == b)
        return true;
    if (!depth || !LLVMIsAInstruction(a) || opcode_of(a) != opcode_of(b) || LLVMIsAPHINode(a) ||
        LLVMIsAAllocaInst(a) || LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(a); i++)
        if (!are_alike(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
            return false;
    return true;
}

bool jit_is_swapped(const struct jit *jit, LLVMValueRef pointer)
{
    ARRAY_FOREACH (swapped, &jit->swapped_pointers)
        if (are_alike(pointer, *swapped, MAX_LIKENESS_DEPTH))
            return true;
    return false;
}
