#include "kernel/lower/values.h"

#include <string.h>

enum { MAX_TABLE_SIZE = 1 << 16 };

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef type_element(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

uint32_t type_lanes(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return 0;
    if (is_vector(type) && LLVMGetVectorSize(type) > MAX_LANES)
        lower_fail("it has a vector of more than %d elements", MAX_LANES);
    return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

bool type_is_float(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type_element(type));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* From LLVM 17 on, images and pipes have types of the kind after this one. */
bool type_is_pointer(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMPointerTypeKind || kind > LLVMX86_AMXTypeKind;
}

uint8_t type_width(const struct lowering *to, LLVMTypeRef type)
{
    type = type_element(type);
    if (type_is_pointer(type))
        return (uint8_t)to->ir.header.pointer_width;
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind && !type_is_float(type))
        return 0;
    unsigned long long bits = LLVMSizeOfTypeInBits(to->layout, type);
    return bits <= 64 ? (uint8_t)bits : 0;
}

enum ir_space type_space(LLVMTypeRef pointer)
{
    if (LLVMGetTypeKind(pointer) != LLVMPointerTypeKind)
        return IR_IN_GLOBAL;
    unsigned space = LLVMGetPointerAddressSpace(pointer);
    return space < IR_IN_ANY ? (enum ir_space)space : IR_IN_ANY;
}

static bool scalar_bits(const struct lowering *to, LLVMValueRef value, uint64_t *bits)
{
    unsigned width = type_width(to, LLVMTypeOf(value));
    if (width && LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(value, LLVMIntType(width));
    *bits = width && LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0;
    return width && (LLVMIsAConstantInt(value) || LLVMIsNull(value));
}

static bool write_constant(const struct lowering *to, LLVMValueRef value, char *bytes)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return true;
    if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && !is_vector(type)) {
        uint64_t bits;
        if (!scalar_bits(to, value, &bits))
            return false;
        memcpy(bytes, &bits, LLVMStoreSizeOfType(to->layout, type));
        return true;
    }
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(value, i)); i++) {
        size_t offset = kind == LLVMStructTypeKind
                            ? LLVMOffsetOfElement(to->layout, type, i)
                            : i * LLVMABISizeOfType(to->layout, LLVMTypeOf(element));
        if (!write_constant(to, element, bytes + offset))
            return false;
    }
    return !LLVMIsAConstantExpr(value);
}

static void fill_table(struct lowering *to, LLVMValueRef contents, struct ir_object *object)
{
    size_t size = LLVMABISizeOfType(to->layout, LLVMTypeOf(contents));
    if (size > MAX_TABLE_SIZE)
        return;
    char *bytes = alloc_zeroed(size, 1);
    if (write_constant(to, contents, bytes)) {
        object->data = emit_text(to, bytes, size);
        object->data_size = (uint32_t)size;
    }
    free(bytes);
}

static uint32_t size_of_object(const struct lowering *to, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMIsAGlobalVariable(value) ? LLVMGlobalGetValueType(value)
                       : LLVMIsAAllocaInst(value)   ? LLVMGetAllocatedType(value)
                                                    : NULL;
    uint64_t size = type && LLVMTypeIsSized(type) ? LLVMABISizeOfType(to->layout, type) : 0;
    return size <= UINT32_MAX ? (uint32_t)size : 0;
}

uint32_t lower_object(struct lowering *to, enum ir_object_kind kind, LLVMValueRef value)
{
    size_t size = 0;
    const char *name = value ? LLVMGetValueName2(value, &size) : "";
    const char *dot = memchr(name, '.', size); /* a local variable is called kernel.name */
    if (dot && (kind == IR_LOCAL || (kind == IR_TABLE && dot > name)))
        name = dot + 1;
    /* Kernels of one program know a variable by its whole name, such as function.counter. */
    size_t length = kind == IR_GLOBAL ? size : strcspn(name, ".");
    struct ir_object object = {.kind = kind, .name = emit_text(to, name, length)};
    if (kind == IR_TABLE && LLVMGetInitializer(value))
        fill_table(to, LLVMGetInitializer(value), &object);
    object.size = value ? size_of_object(to, value) : 0;
    ARRAY_PUSH(&to->ir.objects, object);
    struct ir_op address = {.code = IR_ADDRESS,
                            .width = (uint8_t)to->ir.header.pointer_width,
                            .object = (uint32_t)to->ir.objects.count - 1};
    return emit_op(to, address, NULL, 0);
}

/* One operand of the kernel's metadata of that name, or NULL. */
static LLVMValueRef kernel_note(LLVMValueRef kernel, const char *name, unsigned index)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    LLVMValueRef note = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) !=
            LLVMGetMDKindID(name, (unsigned)strlen(name)))
            continue;
        LLVMValueRef node = LLVMMetadataAsValue(LLVMGetGlobalContext(),
                                                LLVMValueMetadataEntriesGetMetadata(entries, i));
        LLVMValueRef *notes = alloc_zeroed(LLVMGetMDNodeNumOperands(node), sizeof *notes);
        LLVMGetMDNodeOperands(node, notes);
        note = index < LLVMGetMDNodeNumOperands(node) ? notes[index] : NULL;
        free(notes);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return note;
}

static enum ir_object_kind parameter_kind(LLVMValueRef kernel, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    if (!type_is_pointer(type) || type_space(type) == IR_IN_PRIVATE)
        return IR_VALUE;
    LLVMValueRef note = kernel_note(kernel, "kernel_arg_base_type", index);
    unsigned size = 0;
    const char *declared = note ? LLVMGetMDString(note, &size) : NULL;
    if (declared && (!strncmp(declared, "sampler_t", size) || !strncmp(declared, "queue_t", size)))
        return IR_VALUE;
    return type_space(type) == IR_IN_LOCAL ? IR_LOCAL : IR_BUFFER;
}

void lower_parameters(struct lowering *to, LLVMValueRef kernel)
{
    to->ir.header.parameter_count = LLVMCountParams(kernel);
    for (unsigned i = 0; i < to->ir.header.parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, i);
        LLVMTypeRef type = LLVMTypeOf(parameter);
        struct lanes lanes = one_lane(lower_object(to, parameter_kind(kernel, i), parameter));
        struct ir_op op = {.code = IR_ARGUMENT,
                           .width = type_width(to, type),
                           .object = i,
                           .flags = type_is_float(type) ? IR_IS_FLOAT : 0};
        lanes.count = type_lanes(type);
        for (uint32_t lane = 0; !type_is_pointer(type) && lane < lanes.count; lane++) {
            op.number = lane * op.width / 8;
            lanes.ops[lane] = emit_op(to, op, NULL, 0);
        }
        table_add(&to->values, &parameter, sizeof parameter, lanes);
    }
    lower_object(to, IR_ELSEWHERE, NULL);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef size = kernel_note(kernel, "reqd_work_group_size", d);
        if (size && LLVMIsAConstantInt(size))
            to->ir.header.required_size[d] = (uint32_t)LLVMConstIntGetZExtValue(size);
    }
}

static struct lanes lower_variable(struct lowering *to, LLVMValueRef variable)
{
    enum ir_space space = type_space(LLVMTypeOf(variable));
    bool is_table = space == IR_IN_CONSTANT || LLVMIsGlobalConstant(variable);
    enum ir_object_kind kind = space == IR_IN_LOCAL ? IR_LOCAL : is_table ? IR_TABLE : IR_GLOBAL;
    return one_lane(lower_object(to, kind, variable));
}

static struct lanes lower_constant(struct lowering *to, LLVMValueRef value)
{
    if (LLVMIsAGlobalVariable(value))
        return lower_variable(to, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    struct lanes lanes = {.count = type_lanes(type)};
    for (uint32_t lane = 0; lane < lanes.count; lane++) {
        uint64_t bits;
        if (is_vector(type))
            lanes.ops[lane] = lower_value(to, LLVMGetAggregateElement(value, lane)).ops[0];
        else if (LLVMIsAConstant(value) && scalar_bits(to, value, &bits))
            lanes.ops[lane] = emit_constant(to, type_width(to, type), bits);
        else
            lanes.ops[lane] =
                emit_op(to, OP(.code = IR_OPAQUE, .width = type_width(to, type)), NULL, 0);
    }
    return lanes;
}

struct lanes lower_value(struct lowering *to, LLVMValueRef value)
{
    struct lanes *known = table_find(to->values, &value, sizeof value);
    if (known)
        return *known;
    uint32_t block = to->block;
    to->block = 0;
    struct lanes lanes = lower_constant(to, value);
    to->block = block;
    return *table_add(&to->values, &value, sizeof value, lanes);
}

struct lanes lower_operand(struct lowering *to, LLVMValueRef user, unsigned index)
{
    if (index >= (unsigned)LLVMGetNumOperands(user))
        lower_fail("it calls a built-in function with too few arguments");
    return lower_value(to, LLVMGetOperand(user, index));
}

struct lanes lower_opaque(struct lowering *to, LLVMValueRef user, unsigned count, struct ir_op op)
{
    struct lanes result = {.count = type_lanes(LLVMTypeOf(user))};
    if (!result.count)
        return result;
    ARRAY(uint32_t) operands = {0};
    for (unsigned i = 0; i < count; i++) {
        struct lanes lanes = lower_operand(to, user, i);
        for (uint32_t lane = 0; lane < lanes.count; lane++)
            ARRAY_PUSH(&operands, lanes.ops[lane]);
    }
    op.width = type_width(to, LLVMTypeOf(user));
    uint32_t id = emit_op(to, op, operands.items, operands.count);
    for (uint32_t lane = 0; lane < result.count; lane++)
        result.ops[lane] = id;
    ARRAY_FREE(&operands);
    return result;
}
