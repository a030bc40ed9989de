#include "kernel/execute/native/steering.h"

#include "kernel/execute/translate/types.h"

/* One search from the values in the translation's `inexact_values`, which it uses up. */
struct steering_search {
    struct jit *jit;
    ARRAY(LLVMValueRef) readers; /* that it has not come to */
    bool counts_choices;         /* a choice between two values steers too */
};

/* Of a load, a store, or a built-in such as vload4 or atomic_add; otherwise NULL. */
static LLVMValueRef pointer_of(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return LLVMGetOperand(instruction, !!LLVMIsAStoreInst(instruction));
    for (unsigned i = 0; LLVMIsACallInst(instruction) && i < LLVMGetNumArgOperands(instruction);
         i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(instruction, i))) == LLVMPointerTypeKind)
            return LLVMGetOperand(instruction, i);
    return NULL;
}

static bool is_in_global_memory(LLVMValueRef pointer)
{
    enum execute_space space;
    return jit_space_of(LLVMTypeOf(pointer), &space) &&
           (space == EXECUTE_GLOBAL || space == EXECUTE_CONSTANT);
}

/* NULL unless the pointer plainly leads into one argument. */
static LLVMValueRef argument_of(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsAArgument(pointer);
}

/* A value in private or local memory may come back from any read there. */
static bool may_read_back(struct jit *jit, LLVMValueRef writer, LLVMValueRef reader)
{
    LLVMValueRef to = pointer_of(writer), from = pointer_of(reader);
    if (!is_in_global_memory(to) || !is_in_global_memory(from))
        return is_in_global_memory(to) == is_in_global_memory(from);
    if (argument_of(to) && argument_of(from) && argument_of(to) != argument_of(from))
        return false;
    return jit_entry(jit, LLVMGetInstructionParent(writer))->is_in_loop ||
           jit_entry(jit, writer)->position < jit_entry(jit, reader)->position;
}

static void follow_into_memory(struct steering_search *search, LLVMValueRef writer)
{
    size_t kept = 0;
    ARRAY_FOREACH (reader, &search->readers)
        if (may_read_back(search->jit, writer, *reader))
            ARRAY_PUSH(&search->jit->inexact_values, *reader);
        else
            search->readers.items[kept++] = *reader;
    search->readers.count = kept;
}

static bool is_call_of(LLVMValueRef instruction, const char *name)
{
    return LLVMIsACallInst(instruction) && strstr(jit_name(LLVMGetCalledValue(instruction)), name);
}

static bool steers(const struct steering_search *search, LLVMValueRef user, LLVMValueRef value)
{
    if (is_call_of(user, "write_image"))
        return LLVMGetOperand(user, 1) == value;
    if (is_call_of(user, "vstore"))
        return LLVMGetOperand(user, 0) != value;
    if (search->counts_choices && (LLVMIsASelectInst(user) || is_call_of(user, "select")))
        return true;
    return LLVMIsATerminatorInst(user) || LLVMIsAGetElementPtrInst(user) ||
           LLVMIsAIntToPtrInst(user) || LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMPointerTypeKind ||
           is_call_of(user, "vload") || is_call_of(user, "read_image");
}

static bool only_reads(LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) || is_call_of(instruction, "vload") ||
           is_call_of(instruction, "read_image");
}

static void list_readers(struct steering_search *search)
{
    uint32_t position = 0;
    ARRAY_FOREACH (block, &search->jit->blocks)
        for (LLVMValueRef at = LLVMGetFirstInstruction(*block); at;
             at = LLVMGetNextInstruction(at)) {
            if (!pointer_of(at))
                continue;
            jit_entry(search->jit, at)->position = ++position;
            if (LLVMGetFirstUse(at))
                ARRAY_PUSH(&search->readers, at);
        }
}

static bool any_steers(struct jit *jit, bool counts_choices)
{
    struct steering_search search = {jit, .counts_choices = counts_choices};
    if (jit->inexact_values.count)
        list_readers(&search);
    bool is_found = false;
    for (jit->visits++; jit->inexact_values.count && !is_found;) {
        LLVMValueRef value = jit->inexact_values.items[--jit->inexact_values.count];
        struct jit_entry *entry = jit_entry(jit, value);
        if (entry->visit == jit->visits)
            continue;
        entry->visit = jit->visits;
        if (pointer_of(value) && !only_reads(value))
            follow_into_memory(&search, value);
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
            is_found |= steers(&search, LLVMGetUser(use), value);
            ARRAY_PUSH(&jit->inexact_values, LLVMGetUser(use));
        }
    }
    ARRAY_FREE(&search.readers);
    return is_found;
}

/* A device may fuse or reorder even sums and products. */
static bool may_round(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMTypeKind kind = LLVMGetTypeKind(
        LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    return (kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) &&
           (LLVMIsABinaryOperator(instruction) ||
            (LLVMIsACallInst(instruction) && !is_call_of(instruction, "vload")));
}

void steering_survey(struct jit *jit)
{
    struct run_program *program = jit->program;
    program->is_steered_inexactly = any_steers(jit, false);
    if (!program->is_careful)
        return;
    ARRAY_FOREACH (block, &jit->blocks)
        for (LLVMValueRef at = LLVMGetFirstInstruction(*block); at; at = LLVMGetNextInstruction(at))
            if (may_round(at))
                ARRAY_PUSH(&jit->inexact_values, at);
    program->is_steered_by_rounding = program->is_steered_inexactly || any_steers(jit, true);
}
