#include "kernel/execute/translate/operands.h"

#include "kernel/execute/translate/arithmetic.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/types.h"

#include <ctype.h>

enum { MAX_PRIVATE_MEMORY = 64 << 20, MAX_VARIABLE = 1 << 30, MAX_ROOTS = 1 << 19 };

/* Inlining appends to the name of a private variable. Others follow their function's name. */
const char *jit_variable_name(struct jit *jit, const char *symbol, bool is_private)
{
    for (const char *dot;
         !is_private && (dot = strchr(symbol, '.')) && !isdigit((unsigned char)dot[1]);)
        symbol = dot + 1;
    int size = (int)strcspn(symbol, ".");
    return size ? arena_keep(jit->keep, alloc_format("%.*s", size, symbol)) : NULL;
}

static uint64_t reserve(uint64_t *end, uint64_t size)
{
    uint64_t start = *end;
    *end += size + -size % RUN_MAX_GRANULE;
    return start;
}

/* Its value is its address. */
static uint32_t add_root(struct jit *jit, LLVMValueRef source, struct run_root root)
{
    struct run_program *program = jit->program;
    bool is_private = root.kind == ROOT_STRUCTURE ||
                      (root.kind == ROOT_VARIABLE && root.space == EXECUTE_PRIVATE);
    if (root.size > MAX_VARIABLE || program->roots.count == MAX_ROOTS)
        jit_fail(jit, "it has a variable of over 1 GiB, or over %d of them", MAX_ROOTS);
    if (is_private)
        root.private_start = reserve(&program->private_size, root.size);
    if (program->private_size > MAX_PRIVATE_MEMORY)
        jit_fail(jit, "it has over %d MiB of private memory", MAX_PRIVATE_MEMORY >> 20);
    if (root.kind != ROOT_VARIABLE)
        root.argument_start = reserve(&program->arguments_size,
                                      root.kind == ROOT_POINTER ? sizeof(uint64_t) : root.size);
    program->sees_groups |= root.space == EXECUTE_LOCAL;
    root.name = jit_variable_name(jit, jit_name(source), !LLVMIsAGlobalVariable(source));
    struct jit_entry *entry = jit_entry(jit, source);
    entry->has_root = true;
    entry->root = root.kind == ROOT_VALUE ? EXECUTE_NONE : (uint32_t)program->roots.count;
    entry->value = jit_scalar(
        jit, (struct jit_lane){jit_word(run_root_address((uint32_t)program->roots.count)), NULL});
    ARRAY_PUSH(&program->roots, root);
    return (uint32_t)program->roots.count - 1;
}

static struct run_root describe_parameter(struct jit *jit, LLVMTypeRef type, unsigned index)
{
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(
        jit->kernel, index + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    if (by_value)
        return (struct run_root){ROOT_STRUCTURE,
                                 .size = jit_size_of(jit, LLVMGetTypeAttributeValue(by_value))};
    if (jit_is_aggregate(type))
        jit_fail(jit, "it takes a structure in registers");
    if (jit_member_count(type) || LLVMGetTypeKind(type) == LLVMIntegerTypeKind ||
        jit_number(jit, type, false).is_real)
        return (struct run_root){ROOT_VALUE, .size = jit_size_of(jit, type)};
    struct run_root root = {.kind = ROOT_POINTER};
    jit_space_of(type, &root.space);
    return root;
}

void jit_load_parameters(struct jit *jit)
{
    LLVMValueRef arguments = jit_load(jit, jit_pointer_type(), JIT_ITEM(arguments));
    jit->program->parameter_count = LLVMCountParams(jit->kernel);
    for (unsigned i = 0; i < jit->program->parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(jit->kernel, i);
        LLVMTypeRef type = LLVMTypeOf(parameter);
        add_root(jit, parameter, describe_parameter(jit, type, i));
        const struct run_root *root = &jit->program->roots.items[i];
        if (root->kind == ROOT_STRUCTURE || !LLVMGetFirstUse(parameter))
            continue;
        struct jit_value value = jit_new_value(jit, jit_lane_count(jit, type));
        for (unsigned lane = 0; lane < value.count; lane++)
            value.lanes[lane].bits =
                jit_load(jit, jit_lane_type(jit, type), arguments,
                         root->argument_start + (lane ? jit_member_offset(jit, type, lane) : 0));
        jit_entry(jit, parameter)->value = value;
    }
}

static bool is_zero(LLVMValueRef constant)
{
    return LLVMIsUndef(constant) || LLVMIsNull(constant);
}

static bool has_members(LLVMValueRef constant)
{
    return jit_member_count(LLVMTypeOf(constant)) && !LLVMIsAConstantExpr(constant);
}

static void write_constant(struct jit *jit, LLVMValueRef constant, uint8_t *bytes)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (is_zero(constant))
        return;
    if (has_members(constant)) {
        for (unsigned i = 0; i < jit_member_count(type); i++)
            write_constant(jit, LLVMGetAggregateElement(constant, i),
                           bytes + jit_member_offset(jit, type, i));
        return;
    }
    LLVMValueRef bits =
        LLVMIsAConstantInt(constant) ? constant
        : LLVMIsAConstantFP(constant)
            ? LLVMConstBitCast(constant, LLVMIntType(jit_number(jit, type, false).bits))
            : jit_value_of(jit, constant).lanes->bits;
    if (!LLVMIsAConstantInt(bits) || jit_size_of(jit, type) > sizeof(uint64_t))
        jit_fail(jit, "it has a constant that LLVM could not work out");
    memcpy(bytes, &(uint64_t){LLVMConstIntGetZExtValue(bits)}, jit_size_of(jit, type));
}

static void add_variable(struct jit *jit, LLVMValueRef variable)
{
    struct run_root root = {ROOT_VARIABLE,
                            .size = jit_size_of(jit, LLVMGlobalGetValueType(variable))};
    jit_space_of(LLVMTypeOf(variable), &root.space);
    if (root.space == EXECUTE_PRIVATE ||
        (root.space == EXECUTE_GLOBAL && LLVMIsGlobalConstant(variable)))
        root.space = EXECUTE_CONSTANT;
    LLVMValueRef initializer = LLVMGetInitializer(variable);
    if (!initializer && root.space != EXECUTE_LOCAL)
        jit_fail(jit, "its variable %.200s is defined elsewhere", jit_name(variable));
    uint32_t index = add_root(jit, variable, root);
    if (root.space == EXECUTE_LOCAL)
        return;
    uint8_t *bytes = arena_keep(jit->keep, alloc_zeroed(root.size + 1, 1));
    jit->program->roots.items[index].initial = bytes;
    write_constant(jit, initializer, bytes);
}

static struct jit_value constant_value(struct jit *jit, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantExpr(constant)) {
        struct jit_value value = jit_evaluate(jit, constant, LLVMGetConstOpcode(constant));
        if (!value.lanes || !LLVMIsConstant(value.lanes->bits))
            jit_fail(jit, "it has a constant that LLVM could not work out");
        return value;
    }
    struct jit_value value = jit_zero(jit, type);
    if (is_zero(constant) || LLVMIsAFunction(constant))
        return value;
    if (!has_members(constant)) {
        value.lanes->bits = LLVMConstBitCast(constant, jit_lane_type(jit, type));
        return value;
    }
    for (unsigned i = 0, lane = 0; i < jit_member_count(type); i++) {
        struct jit_value member = jit_value_of(jit, LLVMGetAggregateElement(constant, i));
        memcpy(value.lanes + lane, member.lanes, member.count * sizeof *member.lanes);
        lane += member.count;
    }
    return value;
}

struct jit_value jit_value_of(struct jit *jit, LLVMValueRef source)
{
    struct jit_entry *entry = jit_entry(jit, source);
    if (entry->value.lanes)
        return entry->value;
    if (LLVMIsAGlobalVariable(source)) {
        add_variable(jit, source);
    } else if (LLVMIsAAllocaInst(source) && LLVMIsAConstantInt(LLVMGetOperand(source, 0))) {
        uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(source, 0));
        add_root(jit, source,
                 (struct run_root){ROOT_VARIABLE, EXECUTE_PRIVATE,
                                   .size = count * jit_size_of(jit, LLVMGetAllocatedType(source))});
    } else if (LLVMIsConstant(source)) {
        entry->value = constant_value(jit, source);
    } else {
        jit_fail(jit, "it has an array of variable length, or inline assembly");
    }
    return entry->value;
}

struct jit_value jit_operand(struct jit *jit, LLVMValueRef user, unsigned index)
{
    return jit_value_of(jit, LLVMGetOperand(user, index));
}

struct jit_value jit_evaluate(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode)
{
    unsigned count = (unsigned)LLVMGetNumOperands(source);
    struct jit_value *operands =
        arena_keep(&jit->scratch, alloc_zeroed(count + 1, sizeof *operands));
    for (unsigned i = 0; i < count; i++)
        operands[i] = jit_operand(jit, source, i);
    return jit_compute(jit, source, opcode, operands);
}
