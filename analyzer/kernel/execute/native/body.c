#include "kernel/execute/native/body.h"

#include "kernel/execute/calls/call.h"
#include "kernel/execute/memory/taints.h"
#include "kernel/execute/native/prepare.h"
#include "kernel/execute/native/steering.h"
#include "kernel/execute/native/survey.h"
#include "kernel/execute/state/items.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/operands.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/transfers.h"
#include "kernel/execute/translate/types.h"

enum { STACK_PER_INSTRUCTION = 24 };

/* Most launches never come to such code. */
static struct jit_value stop_here(struct jit *jit, LLVMValueRef instruction, const char *what)
{
    jit->function_name = what;
    JIT_CALL(stop_at_unknown, LLVMVoidType(), jit->item, jit_address(jit_site(jit, EXECUTE_CALLS)));
    return jit_zero(jit, LLVMTypeOf(instruction));
}

static bool is_remark(const char *name)
{
    static const char *const remarks[] = {"llvm.dbg.",
                                          "llvm.lifetime.",
                                          "llvm.assume",
                                          "llvm.var.annotation",
                                          "llvm.experimental.noalias",
                                          "llvm.invariant."};
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (jit_skip(&name, remarks[i]))
            return true;
    return false;
}

static struct jit_value translate_call(struct jit *jit, LLVMValueRef instruction)
{
    static struct jit_value (*const families[])(struct jit *, const struct jit_builtin *) = {
        jit_query_call,  jit_group_call,  jit_copy_call,  jit_ballot_call,
        jit_memory_call, jit_atomic_call, jit_image_call, jit_integer_call,
        jit_real_call,   jit_vector_call, jit_dot_call};
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    if (!LLVMIsAFunction(callee))
        return stop_here(jit, instruction, "inline assembly or a call through a pointer");
    if (!LLVMIsDeclaration(callee))
        return stop_here(jit, instruction, "recursion");
    if (is_remark(jit_name(callee)))
        return jit_zero(jit, LLVMTypeOf(instruction));
    struct jit_builtin call = jit_read_call(jit, instruction);
    jit->function_name = call.name;
    bool is_built_in = *call.mangling || LLVMGetIntrinsicID(callee) || *call.name == '_' ||
                       !strcmp(call.name, "printf");
    for (unsigned i = 0; i < call.count; i++)
        is_built_in &= !jit_is_aggregate(LLVMTypeOf(LLVMGetOperand(instruction, i)));
    for (size_t i = 0; is_built_in && i < COUNT_OF(families); i++) {
        struct jit_value value = families[i](jit, &call);
        if (value.lanes)
            return value;
    }
    return stop_here(jit, instruction, call.name);
}

static struct jit_value unset_value(struct jit *jit, LLVMValueRef marker, const char *symbol)
{
    struct run_program *program = jit->program;
    struct jit_value value = jit_zero(jit, LLVMTypeOf(marker));
    if (!LLVMGetFirstUse(marker))
        return value;
    /* The last number stands for all further variables, and so has no name. */
    size_t room = TAINTS_MAX_PLAIN_VARIABLES - program->plain_variables.count;
    if (room)
        ARRAY_PUSH(
            &program->plain_variables,
            (struct run_plain_variable){room > 1 ? jit_variable_name(jit, symbol, true) : NULL,
                                        jit_size_of(jit, LLVMTypeOf(marker))});
    for (unsigned i = 0; i < value.count; i++)
        value.lanes[i].taint = jit_taint(taints_of_origin(program->plain_variables.count - 1));
    return value;
}

static struct jit_value begin_phi(struct jit *jit, LLVMValueRef phi)
{
    struct jit_value value = jit_zero(jit, LLVMTypeOf(phi));
    for (struct jit_lane *lane = value.lanes; lane < value.lanes + value.count; lane++) {
        lane->bits = LLVMBuildPhi(jit->builder, LLVMTypeOf(lane->bits), "");
        if (jit_entry(jit, phi)->may_be_tainted)
            lane->taint = LLVMBuildPhi(jit->builder, LLVMInt16Type(), "");
    }
    return value;
}

static void finish_phi(struct jit *jit, LLVMValueRef phi)
{
    struct jit_value value = jit_value_of(jit, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = jit_entry(jit, LLVMGetIncomingBlock(phi, i))->last;
        for (unsigned lane = 0; from && lane < value.count; lane++) {
            struct jit_lane incoming = jit_operand(jit, phi, i).lanes[lane];
            LLVMValueRef taint = jit_taint_or_zero(incoming.taint);
            LLVMAddIncoming(value.lanes[lane].bits, &incoming.bits, &from, 1);
            if (value.lanes[lane].taint)
                LLVMAddIncoming(value.lanes[lane].taint, &taint, &from, 1);
        }
    }
}

static LLVMBasicBlockRef target(struct jit *jit, LLVMValueRef branch, unsigned index)
{
    return jit_entry(jit, LLVMGetSuccessor(branch, index))->first;
}

static void translate_branch(struct jit *jit, LLVMValueRef branch)
{
    unsigned count = LLVMGetNumSuccessors(branch);
    if (count <= 1) {
        count ? LLVMBuildBr(jit->builder, target(jit, branch, 0)) : LLVMBuildRetVoid(jit->builder);
        return;
    }
    bool is_switch = LLVMIsASwitchInst(branch);
    LLVMValueRef condition = is_switch ? LLVMGetOperand(branch, 0) : LLVMGetCondition(branch);
    condition = jit_use(jit, *jit_value_of(jit, condition).lanes, EXECUTE_BRANCHES);
    if (!is_switch) {
        LLVMBuildCondBr(jit->builder, condition, target(jit, branch, 0), target(jit, branch, 1));
        return;
    }
    LLVMValueRef choice =
        LLVMBuildSwitch(jit->builder, condition, target(jit, branch, 0), count - 1);
    for (unsigned i = 1; i < count; i++)
        LLVMAddCase(choice, LLVMGetOperand(branch, 2 * i), target(jit, branch, i));
}

static bool is_atomic_transfer(LLVMValueRef instruction)
{
    return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
}

static struct jit_value translate_instruction(struct jit *jit, LLVMValueRef instruction)
{
    static const char llvm_atomics[] = "the compiler's own atomics";
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const char *unset = prepare_unset_variable(instruction);
    if (unset)
        return unset_value(jit, instruction, unset);
    switch (opcode) {
    case LLVMAlloca: /* becomes a root where it is used */
        return (struct jit_value){0};
    case LLVMPHI:
        return begin_phi(jit, instruction);
    case LLVMCall:
        return translate_call(jit, instruction);
    case LLVMLoad:
        return is_atomic_transfer(instruction) ? stop_here(jit, instruction, llvm_atomics)
                                               : jit_load_instruction(jit, instruction);
    case LLVMStore:
        if (is_atomic_transfer(instruction))
            stop_here(jit, instruction, llvm_atomics);
        else if (!prepare_unset_variable(LLVMGetOperand(instruction, 0)) ||
                 !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1)))
            jit_store_instruction(jit, instruction);
        return (struct jit_value){0};
    case LLVMRet:
    case LLVMUnreachable:
    case LLVMBr:
    case LLVMSwitch:
        translate_branch(jit, instruction);
        return (struct jit_value){0};
    default:
        if (LLVMIsATerminatorInst(instruction))
            jit_fail(jit, "it has a computed jump");
        struct jit_value value = jit_evaluate(jit, instruction, opcode);
        return value.lanes ? value : stop_here(jit, instruction, llvm_atomics);
    }
}

static void move_to(struct jit *jit, LLVMValueRef instruction)
{
    jit->instruction = instruction;
    jit->function_name = NULL;
    unsigned line = LLVMGetDebugLocLine(instruction), size = 0;
    const char *file = line ? LLVMGetDebugLocFilename(instruction, &size) : NULL;
    if (!file)
        return;
    /* Sites in one file share its name, which LLVM does not end with a NUL. */
    struct jit_entry *entry = jit_entry(jit, file);
    if (!entry->file)
        entry->file = arena_keep(jit->keep, alloc_format("%.*s", (int)size, file));
    jit->place = (struct kernel_place){.file = entry->file, .line = line};
}

static void count_turn(struct jit *jit)
{
    LLVMValueRef fuel =
        jit_binary(jit, LLVMSub, jit_load(jit, LLVMInt64Type(), JIT_ITEM(fuel)), jit_word(1));
    jit_store(jit, fuel, JIT_ITEM(fuel));
    LLVMBasicBlockRef after = jit_begin_if(jit, jit_compare(jit, LLVMIntSLT, fuel, jit_word(0)));
    JIT_CALL(items_tick, LLVMVoidType(), jit->item, jit_address(jit_site(jit, EXECUTE_LOOPS)));
    jit_end_if(jit, after);
}

static void translate_block(struct jit *jit, LLVMBasicBlockRef block)
{
    struct jit_entry *entry = jit_entry(jit, block);
    LLVMPositionBuilderAtEnd(jit->builder, entry->first);
    bool must_count = entry->is_loop_header;
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        move_to(jit, at);
        if (must_count && !LLVMIsAPHINode(at)) {
            count_turn(jit);
            must_count = false;
        }
        struct jit_value value = translate_instruction(jit, at);
        if (value.lanes)
            jit_entry(jit, at)->value = value;
    }
    entry->last = LLVMGetInsertBlock(jit->builder);
}

static void translate_kernel(struct jit *jit)
{
    survey_kernel(jit);
    ARRAY_FOREACH (block, &jit->blocks)
        jit_entry(jit, *block)->first = LLVMAppendBasicBlock(jit->function, "");
    LLVMPositionBuilderAtEnd(jit->builder, LLVMGetEntryBasicBlock(jit->function));
    jit_load_parameters(jit);
    ARRAY_FOREACH (block, &jit->blocks)
        translate_block(jit, *block);
    ARRAY_FOREACH (block, &jit->blocks)
        for (LLVMValueRef at = LLVMGetFirstInstruction(*block); LLVMIsAPHINode(at);
             at = LLVMGetNextInstruction(at))
            finish_phi(jit, at);
    steering_survey(jit);
    /* No instruction needs more of the stack than room for its result. */
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(jit->function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            jit->program->instruction_count++;
    jit->program->stack_size = jit->program->instruction_count * STACK_PER_INSTRUCTION;
}

static bool try_kernel(struct jit *jit)
{
    if (setjmp(jit->failure))
        return false;
    translate_kernel(jit);
    return true;
}

LLVMModuleRef body_translate(LLVMValueRef kernel, const char *name, struct run_program *program,
                             struct arena *keep, const char **reason)
{
    struct jit jit = {.program = program,
                      .keep = keep,
                      .kernel = kernel,
                      .layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)),
                      .module = LLVMModuleCreateWithName(name),
                      .builder = LLVMCreateBuilder()};
    LLVMTypeRef item = jit_pointer_type();
    jit.function =
        LLVMAddFunction(jit.module, name, LLVMFunctionType(LLVMVoidType(), &item, 1, false));
    jit.item = LLVMGetParam(jit.function, 0);
    LLVMAddAttributeAtIndex(
        jit.function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
                                LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind")),
                                0));
    if (!try_kernel(&jit)) {
        *reason = jit.reason;
        LLVMDisposeModule(jit.module);
        jit.module = NULL;
    }
    LLVMDisposeBuilder(jit.builder);
    TABLE_CLEAR(jit.entries, free);
    ARRAY_FREE(&jit.blocks);
    ARRAY_FREE(&jit.inexact_values);
    ARRAY_FREE(&jit.swapped_pointers);
    arena_free(&jit.scratch);
    return jit.module;
}
