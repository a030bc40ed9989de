/* LLVM walks much of a function for each variable that it turns into SSA form, so ten times the
 * loops, each with its counter, would take a hundred times as long. Variables whose lives do not
 * overlap can be one, and the SSA form comes out the same. */
#include "base/table.h"
#include "kernel/lower/stages.h"

enum { FEW_VARIABLES = 64, TRIES = 32, MAX_VISITS = 1 << 24 };

typedef ARRAY(uint32_t) block_numbers;

struct shared_block {
    UT_hash_handle hh;
    uint64_t key;
    uint32_t number;
    block_numbers predecessors;
    const struct shared_variable *stored, *live; /* the last of which each was found true */
};

struct shared_variable {
    UT_hash_handle hh;
    uint64_t key;
    LLVMValueRef value;
    block_numbers stores, early_loads; /* the latter come before any store of their block */
    uint32_t first, last;              /* its life lies between these blocks */
    struct shared_variable *next;
};

struct variable_lives {
    struct shared_block *blocks, *block_table;
    struct shared_variable *variables;
    size_t block_count, visits;
};

static bool is_lifetime_marker(LLVMValueRef user)
{
    size_t size;
    if (LLVMIsACallInst(user))
        return starts_with(LLVMGetValueName2(LLVMGetCalledValue(user), &size), "llvm.lifetime.");
    LLVMUseRef use = LLVMIsABitCastInst(user) ? LLVMGetFirstUse(user) : NULL;
    return use && !LLVMGetNextUse(use) && is_lifetime_marker(LLVMGetUser(use));
}

static bool is_plain(LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef moved =
            LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
        if (moved ? moved == variable || LLVMTypeOf(moved) != type || LLVMGetVolatile(user)
                  : !is_lifetime_marker(user))
            return false;
    }
    return true;
}

static void note_instruction(struct variable_lives *sharing, LLVMValueRef at, uint32_t block)
{
    struct shared_variable *variable;
    if (!block && LLVMIsAAllocaInst(at) && is_plain(at)) {
        variable = NEW(struct shared_variable);
        *variable =
            (struct shared_variable){.key = (uintptr_t)at, .value = at, .first = UINT32_MAX};
        TABLE_ADD(sharing->variables, key, variable);
    }
    bool stores = LLVMIsAStoreInst(at);
    if (!stores && !LLVMIsALoadInst(at))
        return;
    uint64_t key = (uintptr_t)LLVMGetOperand(at, stores);
    TABLE_FIND(sharing->variables, &key, variable);
    if (!variable)
        return;
    if (stores)
        ARRAY_PUSH(&variable->stores, block);
    else if (!variable->stores.count || variable->stores.items[variable->stores.count - 1] != block)
        ARRAY_PUSH(&variable->early_loads, block);
    variable->first = variable->first < block ? variable->first : block;
    variable->last = block;
}

static void read_function(struct variable_lives *sharing, LLVMValueRef kernel)
{
    sharing->blocks = alloc_zeroed(LLVMCountBasicBlocks(kernel), sizeof *sharing->blocks);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(kernel); block;
         block = LLVMGetNextBasicBlock(block)) {
        struct shared_block *entry = &sharing->blocks[sharing->block_count];
        entry->key = (uintptr_t)block;
        entry->number = (uint32_t)sharing->block_count++;
        TABLE_ADD(sharing->block_table, key, entry);
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            note_instruction(sharing, at, entry->number);
    }
    for (uint32_t from = 0; from < sharing->block_count; from++) {
        LLVMValueRef end =
            LLVMGetBasicBlockTerminator((LLVMBasicBlockRef)sharing->blocks[from].key);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            uint64_t key = (uintptr_t)LLVMGetSuccessor(end, i);
            struct shared_block *to;
            TABLE_FIND(sharing->block_table, &key, to);
            if (to)
                ARRAY_PUSH(&to->predecessors, from);
        }
    }
}

/* Follows each load back to its stores. False if one may find the variable without a value. */
static bool find_life(struct variable_lives *sharing, struct shared_variable *variable)
{
    ARRAY_FOREACH (number, &variable->stores)
        sharing->blocks[*number].stored = variable;
    block_numbers *pending = &variable->early_loads;
    while (pending->count) {
        struct shared_block *block = &sharing->blocks[pending->items[--pending->count]];
        if (!block->number || ++sharing->visits > MAX_VISITS)
            return false;
        if (block->live == variable)
            continue;
        block->live = variable;
        variable->first = variable->first < block->number ? variable->first : block->number;
        variable->last = variable->last > block->number ? variable->last : block->number;
        ARRAY_FOREACH (number, &block->predecessors)
            if (sharing->blocks[*number].stored != variable)
                ARRAY_PUSH(pending, *number);
    }
    return variable->stores.count;
}

static void drop_lifetime_markers(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) || LLVMIsAStoreInst(user))
            continue;
        drop_lifetime_markers(user);
        LLVMInstructionEraseFromParent(user);
    }
}

static int by_type_and_start(const void *left, const void *right)
{
    const struct shared_variable *a = *(void *const *)left, *b = *(void *const *)right;
    uintptr_t a_type = (uintptr_t)LLVMGetAllocatedType(a->value),
              b_type = (uintptr_t)LLVMGetAllocatedType(b->value);
    if (a_type != b_type)
        return a_type < b_type ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* The variables that stay form a ring, and each of the others tries only the next few in it. */
static void merge(struct shared_variable **sorted, size_t count)
{
    struct shared_variable *ring = NULL;
    for (size_t i = 0; i < count; i++) {
        struct shared_variable *variable = sorted[i];
        drop_lifetime_markers(variable->value);
        for (int tries = TRIES; ring && tries && ring->next->last >= variable->first; tries--)
            ring = ring->next;
        if (!ring || LLVMGetAllocatedType(ring->value) != LLVMGetAllocatedType(variable->value)) {
            ring = variable->next = variable;
        } else if ((ring = ring->next)->last < variable->first) {
            LLVMReplaceAllUsesWith(variable->value, ring->value);
            LLVMInstructionEraseFromParent(variable->value);
            ring->last = variable->last;
        } else {
            variable->next = ring->next;
            ring = ring->next = variable;
        }
    }
}

void share_variables(LLVMValueRef kernel)
{
    static struct variable_lives sharing;
    read_function(&sharing, kernel);
    if (HASH_COUNT(sharing.variables) <= FEW_VARIABLES)
        return;
    ARRAY(struct shared_variable *) sorted = {0};
    for (struct shared_variable *at = sharing.variables; at; at = at->hh.next)
        if (find_life(&sharing, at))
            ARRAY_PUSH(&sorted, at);
    if (sorted.items)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, by_type_and_start);
    merge(sorted.items, sorted.count);
    ARRAY_FREE(&sorted);
}
