/* Asynchronous copies, and the waits for them. */
#include "kernel/execute/builtins/meetings.h"
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/emit.h"

enum { COUNT_AND_EVENTS = 3, ALL_OPERANDS = (1 << RUN_MAX_OPERANDS) - 1 };

static struct run_site *group_site(struct jit *jit, enum run_meeting meeting,
                                   uint8_t uniform_operands)
{
    struct run_site *site = jit_site(jit, EXECUTE_CALLS);
    site->meeting = meeting;
    site->uniform_operands = uniform_operands;
    jit->program->sees_groups = jit->program->needs_care = true;
    return site;
}

static const struct run_site *copy_site(struct jit *jit, const struct jit_builtin *call,
                                        unsigned index, enum execute_action action)
{
    struct run_site *site = jit_access_site(jit, LLVMGetOperand(call->instruction, index), action,
                                            call->element_size, 0);
    site->is_copy = true;
    return site;
}

static struct jit_value copy(struct jit *jit, const struct jit_builtin *call)
{
    struct run_site *site = group_site(jit, RUN_COPY, ALL_OPERANDS);
    site->size = call->element_size;
    site->destination = copy_site(jit, call, 0, EXECUTE_WRITES);
    site->source = copy_site(jit, call, 1, EXECUTE_READS);
    for (unsigned i = 0; i < RUN_MAX_OPERANDS; i++) {
        bool has_no_stride = i == COPY_STRIDE && call->count < RUN_MAX_OPERANDS;
        LLVMValueRef word = has_no_stride
                                ? jit_word(1)
                                : jit_control(jit, call, i == COPY_EVENT ? call->count - 1 : i);
        jit_store(jit, word, JIT_ITEM(operands) + i * sizeof(uint64_t));
    }
    return jit_scalar(
        jit, (struct jit_lane){
                 JIT_CALL(meetings_copy, LLVMInt64Type(), jit->item, jit_address(site)), NULL});
}

static struct jit_value wait(struct jit *jit, const struct jit_builtin *call)
{
    struct run_site *site = group_site(jit, RUN_WAIT, COUNT_AND_EVENTS);
    struct run_site *list = jit_access_site(jit, LLVMGetOperand(call->instruction, 1),
                                            EXECUTE_READS, sizeof(uint64_t), 0);
    list->lane_size = sizeof(uint64_t);
    site->source = list;
    LLVMValueRef count = jit_control(jit, call, 0), events = jit_control(jit, call, 1);
    JIT_CALL(meetings_wait, LLVMVoidType(), jit->item, jit_address(site), count, events);
    return jit_result(jit, call);
}

struct jit_value jit_copy_call(struct jit *jit, const struct jit_builtin *call)
{
    if ((call->count == 4 && !strcmp(call->name, "async_work_group_copy")) ||
        (call->count == 5 && !strcmp(call->name, "async_work_group_strided_copy")))
        return copy(jit, call);
    return call->count == 2 && !strcmp(call->name, "wait_group_events") ? wait(jit, call)
                                                                        : JIT_NOT_MINE;
}
