/* Indexes into arrays within structures, which can leave the array and yet stay in the object. */
#include "kernel/lower/memory.h"

struct member_path {
    struct lowering *to;
    struct pointer pointer;
    unsigned uses;
    bool is_in_structure;
    bool is_at_end; /* of a structure in a buffer, which may be longer than it is declared */
};

/* Takes the steps from the last cast or pointer arithmetic to `address`. */
static void follow_path(struct member_path *path, LLVMValueRef address)
{
    if (!LLVMIsAGetElementPtrInst(address))
        return;
    if (LLVMIsNull(LLVMGetOperand(address, 1)))
        follow_path(path, LLVMGetOperand(address, 0));
    struct lowering *to = path->to;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (unsigned i = 2; i < (unsigned)LLVMGetNumOperands(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);
            path->is_in_structure = true;
            path->is_at_end = member + 1 == LLVMCountStructElementTypes(type) &&
                              path->pointer.space != IR_IN_PRIVATE;
            type = LLVMStructGetTypeAtIndex(type, member);
            continue;
        }
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && path->is_in_structure &&
            !path->is_at_end && !LLVMIsAConstantInt(index))
            EMIT(to,
                 OP(.code = IR_INDEX, .number = LLVMGetArrayLength(type),
                    .uses = (uint8_t)path->uses),
                 path->pointer.address,
                 emit_resize(to, true, to->ir.header.pointer_width, lower_value(to, index).ops[0]));
        type = LLVMGetElementType(type);
    }
}

void emit_member_indexes(struct lowering *to, LLVMValueRef address, struct pointer pointer,
                         unsigned uses)
{
    follow_path(&(struct member_path){to, pointer, uses, false, false}, address);
}
