#include "kernel/lower/indexes.h"

#include "kernel/lower/values.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

/* The part of an object that some steps have led to. */
struct index_path {
    struct inner_indexes found;
    LLVMTypeRef type;
    enum {
        PART_AT_END, /* the object may go on past its declared size */
        PART_TAIL,   /* the last member of a structure that is one of several */
        PART_ENCLOSED
    } part;
    bool is_private;
};

static bool is_offset(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static bool is_structure(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static void enter_member(struct index_path *path, unsigned member)
{
    bool is_last = member + 1 == LLVMCountStructElementTypes(path->type) && !path->is_private;
    path->type = LLVMStructGetTypeAtIndex(path->type, member);
    path->part = !is_last ? PART_ENCLOSED : path->part == PART_AT_END ? PART_AT_END : PART_TAIL;
}

/* A last member of one element stands for any number, and `a[0][i]` walks through all rows. */
static void enter_element(struct index_path *path, LLVMValueRef index)
{
    bool is_array = LLVMGetTypeKind(path->type) == LLVMArrayTypeKind;
    unsigned length = is_array ? LLVMGetArrayLength(path->type) : 0;
    bool is_inside = LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length;
    if (path->part != PART_AT_END && length > (path->part == PART_TAIL) && !is_inside &&
        path->found.count < COUNT_OF(path->found.items))
        path->found.items[path->found.count++] = (struct inner_index){index, length};
    path->type = LLVMGetElementType(path->type);
    if (!LLVMIsNull(index))
        path->part = PART_ENCLOSED;
    else if (!is_structure(path->type))
        path->part = PART_AT_END;
}

/* Takes the steps from the last pointer arithmetic to `address`. */
static void follow_path(struct index_path *path, LLVMValueRef address, unsigned depth)
{
    if (!is_offset(address) || LLVMGetNumOperands(address) < 2 || depth == MAX_DEPTH)
        return;
    LLVMValueRef base = LLVMGetOperand(address, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    bool moves = !LLVMIsNull(LLVMGetOperand(address, 1));
    if (!moves)
        follow_path(path, base, depth + 1);
    /* LLVM folds away the step to the first member of a variable. */
    bool is_first_member = LLVMIsAGlobalVariable(base) && LLVMGlobalGetValueType(base) != type &&
                           is_structure(LLVMGlobalGetValueType(base)) &&
                           !LLVMIsLiteralStruct(LLVMGlobalGetValueType(base));
    if (path->type != type)
        path->part = moves || is_first_member ? PART_ENCLOSED : PART_AT_END;
    path->type = type;
    for (unsigned i = 2; i < (unsigned)LLVMGetNumOperands(address); i++)
        if (is_structure(path->type))
            enter_member(path, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(address, i)));
        else
            enter_element(path, LLVMGetOperand(address, i));
}

/* Makes one offset of `&s->first` and the `[i]` that follows it. */
static void join_offsets(LLVMBuilderRef builder, LLVMValueRef outer)
{
    LLVMValueRef inner = LLVMGetOperand(outer, 0);
    if (!LLVMIsAGetElementPtrInst(inner) || LLVMGetNumOperands(inner) != 3 ||
        LLVMGetNumOperands(outer) != 3 || !LLVMIsNull(LLVMGetOperand(inner, 1)) ||
        !LLVMIsNull(LLVMGetOperand(inner, 2)) || !LLVMIsNull(LLVMGetOperand(outer, 1)))
        return;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(inner);
    if (!is_structure(type) ||
        LLVMStructGetTypeAtIndex(type, 0) != LLVMGetGEPSourceElementType(outer))
        return;
    LLVMValueRef steps[] = {LLVMGetOperand(inner, 1), LLVMGetOperand(inner, 2),
                            LLVMGetOperand(outer, 2)};
    LLVMPositionBuilderBefore(builder, outer);
    LLVMReplaceAllUsesWith(outer, LLVMBuildInBoundsGEP2(builder, type, LLVMGetOperand(inner, 0),
                                                        steps, COUNT_OF(steps), ""));
}

void indexes_protect(LLVMValueRef function)
{
    LLVMBuilderRef builder = LLVMCreateBuilder();
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (LLVMIsAGetElementPtrInst(at))
                join_offsets(builder, at);
    LLVMDisposeBuilder(builder);
}

bool is_from_spirv(LLVMValueRef function)
{
    return LLVMGetNamedMetadata(LLVMGetGlobalParent(function), "spirv.Source",
                                strlen("spirv.Source"));
}

/* SPIR-V may have been optimised, which turns sound indexes into such as leave their row. */
struct inner_indexes indexes_within(LLVMValueRef access, unsigned position)
{
    LLVMValueRef address = LLVMGetOperand(access, position);
    while (LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    struct index_path path = {.is_private = type_space(LLVMTypeOf(address)) == IR_IN_PRIVATE};
    if (!is_from_spirv(LLVMGetBasicBlockParent(LLVMGetInstructionParent(access))))
        follow_path(&path, address, 0);
    return path.found;
}
