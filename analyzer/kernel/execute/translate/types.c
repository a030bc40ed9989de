#include "kernel/execute/translate/types.h"

#include "kernel/execute/translate/emit.h"

enum { MAX_LANES_IN_VALUE = 1 << 16 };

bool jit_is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

unsigned jit_member_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength(type);
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    default:
        return 0;
    }
}

LLVMTypeRef jit_member_type(LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

uint64_t jit_member_offset(const struct jit *jit, LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMOffsetOfElement(jit->layout, type, index)
               : index * jit_size_of(jit, LLVMGetElementType(type));
}

uint64_t jit_size_of(const struct jit *jit, LLVMTypeRef type)
{
    return LLVMABISizeOfType(jit->layout, type);
}

unsigned jit_lane_count(struct jit *jit, LLVMTypeRef type)
{
    unsigned members = jit_member_count(type);
    if (!jit_is_aggregate(type))
        return members ? members : LLVMGetTypeKind(type) != LLVMVoidTypeKind;
    uint64_t count = 0;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        count = (uint64_t)members * jit_lane_count(jit, LLVMGetElementType(type));
    else
        for (unsigned i = 0; i < members; i++)
            count += jit_lane_count(jit, jit_member_type(type, i));
    if (count > MAX_LANES_IN_VALUE)
        jit_fail(jit, "it passes a value of over %d members", MAX_LANES_IN_VALUE);
    return (unsigned)count;
}

static LLVMTypeRef scalar_of(LLVMTypeRef type)
{
    return jit_member_count(type) ? LLVMGetElementType(type) : type;
}

LLVMTypeRef jit_lane_type(struct jit *jit, LLVMTypeRef type)
{
    type = scalar_of(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return type;
    case LLVMHalfTypeKind:
        return LLVMInt16Type();
    default: /* a pointer, or since LLVM 17 an image, a sampler or an event */
        if (!LLVMTypeIsSized(type) || jit_size_of(jit, type) != sizeof(uint64_t))
            jit_fail(jit, "it has a value of an unknown type");
        return LLVMInt64Type();
    }
}

struct run_number jit_number(struct jit *jit, LLVMTypeRef type, bool is_signed)
{
    LLVMTypeKind kind = LLVMGetTypeKind(scalar_of(type));
    bool is_real =
        kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    return (struct run_number){(uint8_t)jit_width(jit_lane_type(jit, type)), is_signed && !is_real,
                               is_real};
}

bool jit_space_of(LLVMTypeRef pointer, enum execute_space *space)
{
    bool is_handle = LLVMGetTypeKind(pointer) != LLVMPointerTypeKind;
    unsigned number = is_handle ? EXECUTE_GLOBAL : LLVMGetPointerAddressSpace(pointer);
    *space = number <= EXECUTE_LOCAL ? (enum execute_space)number : EXECUTE_GLOBAL;
    return number <= EXECUTE_LOCAL;
}

static struct jit_lane *fill_zeros(struct jit *jit, LLVMTypeRef type, struct jit_lane *lane)
{
    if (jit_is_aggregate(type))
        for (unsigned i = 0; i < jit_member_count(type); i++)
            lane = fill_zeros(jit, jit_member_type(type, i), lane);
    else
        for (unsigned i = 0; i < jit_lane_count(jit, type); i++)
            lane++->bits = LLVMConstNull(jit_lane_type(jit, type));
    return lane;
}

struct jit_value jit_zero(struct jit *jit, LLVMTypeRef type)
{
    struct jit_value value = jit_new_value(jit, jit_lane_count(jit, type));
    fill_zeros(jit, type, value.lanes);
    return value;
}
