#include "kernel/execute/native/survey.h"

#include "kernel/execute/native/prepare.h"
#include "kernel/execute/translate/types.h"
#include "kernel/lower/indexes.h"

struct survey_step {
    LLVMBasicBlockRef block;
    unsigned successors_left;
};

static unsigned successor_count(LLVMBasicBlockRef block)
{
    return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
}

static LLVMBasicBlockRef successor(LLVMBasicBlockRef block, unsigned index)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), index);
}

/* Reverse post-order, which for structured code is that of the source. */
static void order_blocks(struct jit *jit)
{
    ARRAY(struct survey_step) path = {0};
    ARRAY(LLVMBasicBlockRef) ended = {0};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(jit->kernel);
    ARRAY_PUSH(&path, (struct survey_step){entry, successor_count(entry)});
    while (path.count) {
        struct survey_step *step = &path.items[path.count - 1];
        if (!step->successors_left) {
            ARRAY_PUSH(&ended, step->block);
            path.count--;
            continue;
        }
        LLVMBasicBlockRef next = successor(step->block, --step->successors_left);
        if (!jit_entry(jit, next)->position) {
            jit_entry(jit, next)->position = 1;
            ARRAY_PUSH(&path, (struct survey_step){next, successor_count(next)});
        }
    }
    while (ended.count) {
        ARRAY_PUSH(&jit->blocks, ended.items[ended.count - 1]);
        jit_entry(jit, ended.items[--ended.count])->position = (uint32_t)jit->blocks.count;
    }
    ARRAY_FREE(&path);
    ARRAY_FREE(&ended);
}

/* Every cycle has an edge that goes back in that order. */
static void find_loops(struct jit *jit)
{
    uint32_t first_in_loop = UINT32_MAX;
    for (size_t i = jit->blocks.count; i-- > 0;) {
        LLVMBasicBlockRef block = jit->blocks.items[i];
        struct jit_entry *own = jit_entry(jit, block);
        for (unsigned k = 0; k < successor_count(block); k++) {
            struct jit_entry *next = jit_entry(jit, successor(block, k));
            next->is_loop_header |= next->position <= own->position;
            first_in_loop = next->position < first_in_loop ? next->position : first_in_loop;
        }
        own->is_in_loop = first_in_loop <= own->position;
    }
}

static const char *callee_of(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? jit_name(LLVMGetCalledValue(instruction)) : NULL;
}

static bool brings_taint(const struct jit *jit, LLVMValueRef instruction)
{
    const char *callee = callee_of(instruction);
    return prepare_unset_variable(instruction) ||
           (jit->program->is_careful &&
            (LLVMIsALoadInst(instruction) || (callee && !strstr(callee, "get_"))));
}

static void spread_taint(struct jit *jit, LLVMValueRef source)
{
    ARRAY(LLVMValueRef) work = {0};
    ARRAY_PUSH(&work, source);
    while (work.count) {
        LLVMValueRef value = work.items[--work.count];
        struct jit_entry *entry = jit_entry(jit, value);
        if (entry->may_be_tainted)
            continue;
        entry->may_be_tainted = true;
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
            if (!LLVMIsALoadInst(LLVMGetUser(use)) && !LLVMIsAStoreInst(LLVMGetUser(use)))
                ARRAY_PUSH(&work, LLVMGetUser(use));
    }
    ARRAY_FREE(&work);
}

static void read_attribute(const struct jit *jit, const char *name, uint64_t *numbers,
                           unsigned count)
{
    size_t entry_count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(jit->kernel, &entry_count);
    for (unsigned i = 0; i < entry_count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) !=
            LLVMGetMDKindID(name, (unsigned)strlen(name)))
            continue;
        LLVMValueRef node = LLVMMetadataAsValue(LLVMGetGlobalContext(),
                                                LLVMValueMetadataEntriesGetMetadata(entries, i));
        for (unsigned k = 0; k < count && k < LLVMGetMDNodeNumOperands(node); k++)
            numbers[k] = LLVMConstIntGetZExtValue(LLVMGetOperand(node, k));
    }
    LLVMDisposeValueMetadataEntries(entries);
}

void survey_kernel(struct jit *jit)
{
    order_blocks(jit);
    find_loops(jit);
    ARRAY_FOREACH (block, &jit->blocks)
        for (LLVMValueRef at = LLVMGetFirstInstruction(*block); at;
             at = LLVMGetNextInstruction(at)) {
            const char *callee = callee_of(at);
            if (brings_taint(jit, at))
                spread_taint(jit, at);
            if (callee && LLVMGetNumArgOperands(at) &&
                (strstr(callee, "_cmpxchg") || strstr(callee, "atomic_compare_exchange_")))
                ARRAY_PUSH(&jit->swapped_pointers, LLVMGetOperand(at, 0));
        }
    read_attribute(jit, "reqd_work_group_size", jit->program->required_size, 3);
    read_attribute(jit, "intel_reqd_sub_group_size", &jit->program->required_sub_group_size, 1);
    jit->is_spirv = is_from_spirv(jit->kernel);
}
