/* Barriers, asynchronous copies, and the functions of work-groups and sub-groups. */
#include "kernel/execute/builtins/meetings.h"
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/arithmetic.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/transfers.h"
#include "kernel/execute/translate/types.h"

enum { FIRST_OPERAND = 1, SECOND_OPERAND = 2, ALL_OPERANDS = (1 << RUN_MAX_OPERANDS) - 1 };

/* What the sites of one call have in common. */
struct jit_meeting {
    const struct jit_builtin *call;
    bool is_sub_group, allows_absentees;
    enum run_meeting meeting;
    enum run_operation operation;
    uint8_t uniform_operands;
};

static struct run_site *meeting_site(struct jit *jit, const struct jit_meeting *meeting)
{
    struct run_site *site = jit_site(jit, EXECUTE_CALLS);
    site->is_sub_group = meeting->is_sub_group;
    site->allows_absentees = meeting->allows_absentees;
    site->meeting = meeting->meeting;
    site->operation = meeting->operation;
    site->uniform_operands = meeting->uniform_operands;
    jit->program->sees_groups = true;
    jit->program->sees_sub_groups |= meeting->is_sub_group;
    return site;
}

static struct jit_lane attend(struct jit *jit, const struct jit_meeting *meeting,
                              struct jit_lane value, LLVMValueRef second)
{
    struct run_site *site = meeting_site(jit, meeting);
    site->number = meeting->call->count ? jit_argument_number(jit, meeting->call, 0)
                                        : (struct run_number){64, false, false};
    jit_give_taint(jit, 0, value.taint);
    LLVMValueRef result = JIT_CALL(meetings_attend, LLVMInt64Type(), jit->item, jit_address(site),
                                   jit_to_word(jit, value.bits), second);
    return (struct jit_lane){jit_from_bits(jit, result, LLVMTypeOf(value.bits)),
                             jit_take_taint(jit, 0)};
}

static struct jit_value barrier(struct jit *jit, struct jit_meeting meeting)
{
    meeting.uniform_operands = FIRST_OPERAND | SECOND_OPERAND;
    LLVMValueRef flags = jit_control(jit, meeting.call, 0);
    LLVMValueRef scope = meeting.call->count > 1 ? jit_control(jit, meeting.call, 1) : jit_word(0);
    JIT_CALL(meetings_barrier, LLVMVoidType(), jit->item, jit_address(meeting_site(jit, &meeting)),
             flags, scope);
    return jit_result(jit, meeting.call);
}

static struct jit_lane as_truth(struct jit *jit, struct jit_lane lane)
{
    return (struct jit_lane){jit_from_bits(jit, jit_is_set(jit, lane.bits), LLVMTypeOf(lane.bits)),
                             lane.taint};
}

static struct jit_value attend_by_lanes(struct jit *jit, const struct jit_meeting *meeting,
                                        LLVMValueRef second, bool is_logical)
{
    struct jit_value result = jit_result(jit, meeting->call);
    for (unsigned i = 0; i < result.count; i++) {
        struct jit_lane lane = jit_argument(meeting->call, 0, i);
        lane = attend(jit, meeting, is_logical ? as_truth(jit, lane) : lane, second);
        lane = is_logical ? as_truth(jit, lane) : lane;
        result.lanes[i] = (struct jit_lane){
            jit_from_bits(jit, jit_bits(jit, lane.bits), jit_result_lane_type(jit, meeting->call)),
            lane.taint};
    }
    return result;
}

static struct jit_value combine(struct jit *jit, struct jit_meeting meeting, const char *name)
{
    static const char *const operations[] = {
        [RUN_ADD] = "add", [RUN_MULTIPLY] = "mul", [RUN_MINIMUM] = "min", [RUN_MAXIMUM] = "max",
        [RUN_AND] = "and", [RUN_OR] = "or",        [RUN_XOR] = "xor"};
    meeting.meeting = jit_skip(&name, "scan_inclusive_")   ? RUN_SCAN_INCLUSIVE
                      : jit_skip(&name, "scan_exclusive_") ? RUN_SCAN_EXCLUSIVE
                                                           : RUN_REDUCE;
    jit_skip(&name, "reduce_");
    name = !strcmp(name, "all") ? "logical_and" : !strcmp(name, "any") ? "logical_or" : name;
    bool is_logical = jit_skip(&name, "logical_");
    for (meeting.operation = 0; meeting.operation < COUNT_OF(operations); meeting.operation++)
        if (operations[meeting.operation] && !strcmp(name, operations[meeting.operation]))
            return attend_by_lanes(jit, &meeting, jit_word(0), is_logical);
    return JIT_NOT_MINE;
}

static struct jit_value broadcast(struct jit *jit, struct jit_meeting meeting)
{
    LLVMValueRef whose = jit_control(jit, meeting.call, meeting.call->count - 1);
    for (unsigned axis = meeting.call->count - 2; axis-- > 0;) {
        whose = jit_binary(jit, LLVMMul, whose, jit_local_size(jit, axis));
        whose = jit_binary(jit, LLVMAdd, whose, jit_control(jit, meeting.call, axis + 1));
    }
    meeting.meeting = RUN_SHUFFLE;
    meeting.uniform_operands = SECOND_OPERAND;
    return attend_by_lanes(jit, &meeting, whose, false);
}

/* Intel's shuffles up and down go on into the neighbouring values that a second argument gives. */
static struct jit_value shuffle(struct jit *jit, struct jit_meeting meeting, const char *direction)
{
    const struct jit_builtin *call = meeting.call;
    LLVMValueRef whose = jit_control(jit, call, call->count - 1);
    bool is_up = !strcmp(direction, "_up");
    if (*direction)
        whose = jit_binary(jit,
                           is_up                        ? LLVMSub
                           : !strcmp(direction, "_xor") ? LLVMXor
                                                        : LLVMAdd,
                           jit_sub_group_local_id(jit), whose);
    meeting.meeting = RUN_SHUFFLE;
    meeting.allows_absentees = true;
    if (call->count == 2)
        return attend_by_lanes(jit, &meeting, whose, false);
    LLVMValueRef size = jit_sub_group_size(jit);
    whose = is_up ? jit_binary(jit, LLVMAdd, whose, size) : whose;
    struct jit_lane is_in_first = {jit_compare(jit, LLVMIntULT, whose, size), NULL};
    struct jit_value result = jit_result(jit, call);
    for (unsigned i = 0; i < result.count; i++) {
        struct jit_lane first = attend(jit, &meeting, jit_argument(call, 0, i), whose);
        struct jit_lane second =
            attend(jit, &meeting, jit_argument(call, 1, i), jit_binary(jit, LLVMSub, whose, size));
        result.lanes[i] = jit_choose_lane(jit, is_in_first, first, second);
    }
    return result;
}

static struct jit_value ballot(struct jit *jit, struct jit_meeting meeting)
{
    meeting.meeting = RUN_BALLOT;
    struct jit_value result = jit_result(jit, meeting.call);
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] = attend(jit, &meeting, jit_argument(meeting.call, 0, 0), jit_word(32 * i));
    return result;
}

static struct jit_value elect(struct jit *jit, struct jit_meeting meeting)
{
    LLVMValueRef own = jit_sub_group_local_id(jit);
    LLVMValueRef first = attend(jit, &meeting, (struct jit_lane){own, NULL}, jit_word(0)).bits;
    return jit_scalar(jit,
                      (struct jit_lane){jit_from_bits(jit, jit_compare(jit, LLVMIntEQ, own, first),
                                                      jit_result_lane_type(jit, meeting.call)),
                                        NULL});
}

/* Intel's: lane i of each item is its own element of the sub-group's i-th row. */
static struct jit_value transfer_block(struct jit *jit, const struct jit_builtin *call, bool writes)
{
    struct jit_value value = writes ? call->arguments[1] : jit_result(jit, call);
    struct jit_pointer pointer = jit_pointer_operand(jit, call->instruction, 0);
    pointer = jit_advance(jit, pointer, (struct jit_lane){jit_sub_group_local_id(jit), NULL},
                          call->element_size);
    for (unsigned i = 0; i < value.count; i++) {
        (writes ? jit_write_lanes : jit_read_lanes)(jit, jit_plain_transfer(pointer),
                                                    (struct jit_value){1, value.lanes + i});
        pointer = jit_advance(jit, pointer, (struct jit_lane){jit_sub_group_size(jit), NULL},
                              call->element_size);
    }
    return writes ? jit_result(jit, call) : value;
}

static struct jit_value sub_group_call(struct jit *jit, struct jit_meeting meeting,
                                       const char *name)
{
    const struct jit_builtin *call = meeting.call;
    if (call->count >= 2 && jit_skip(&name, "shuffle"))
        return shuffle(jit, meeting, name);
    if (jit_skip(&name, "block_") && *call->mangling == 'P')
        return transfer_block(jit, call, *name == 'w');
    meeting.allows_absentees = true;
    meeting.meeting = RUN_FIRST;
    if (!strcmp(name, "elect"))
        return elect(jit, meeting);
    if (call->count == 1 && !strcmp(name, "broadcast_first"))
        return attend_by_lanes(jit, &meeting, jit_word(0), false);
    return call->count == 1 && !strcmp(name, "ballot") ? ballot(jit, meeting) : JIT_NOT_MINE;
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
    struct run_site *site = meeting_site(
        jit, &(struct jit_meeting){.meeting = RUN_COPY, .uniform_operands = ALL_OPERANDS});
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
    jit->program->needs_care = true;
    return jit_scalar(
        jit, (struct jit_lane){
                 JIT_CALL(meetings_copy, LLVMInt64Type(), jit->item, jit_address(site)), NULL});
}

static struct jit_value wait(struct jit *jit, const struct jit_builtin *call)
{
    struct run_site *site = meeting_site(
        jit, &(struct jit_meeting){.meeting = RUN_WAIT,
                                   .uniform_operands = FIRST_OPERAND | SECOND_OPERAND});
    struct run_site *list = jit_access_site(jit, LLVMGetOperand(call->instruction, 1),
                                            EXECUTE_READS, sizeof(uint64_t), 0);
    list->lane_size = sizeof(uint64_t);
    site->source = list;
    LLVMValueRef count = jit_control(jit, call, 0), events = jit_control(jit, call, 1);
    JIT_CALL(meetings_wait, LLVMVoidType(), jit->item, jit_address(site), count, events);
    jit->program->needs_care = true;
    return jit_result(jit, call);
}

struct jit_value jit_group_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if ((call->count == 4 && !strcmp(name, "async_work_group_copy")) ||
        (call->count == 5 && !strcmp(name, "async_work_group_strided_copy")))
        return copy(jit, call);
    if (call->count == 2 && !strcmp(name, "wait_group_events"))
        return wait(jit, call);
    struct jit_meeting meeting = {.call = call,
                                  .is_sub_group = jit_skip(&name, "sub_group_") ||
                                                  jit_skip(&name, "intel_sub_group_")};
    if (!meeting.is_sub_group && !jit_skip(&name, "work_group_") && strcmp(name, "barrier") != 0)
        return JIT_NOT_MINE;
    meeting.allows_absentees = jit_skip(&name, "non_uniform_");
    if (call->count && !strcmp(name, "barrier"))
        return barrier(jit, meeting);
    if (call->count >= 2 && call->count <= 4 && !strcmp(name, "broadcast"))
        return broadcast(jit, meeting);
    struct jit_value result = call->count == 1 ? combine(jit, meeting, name) : JIT_NOT_MINE;
    return result.lanes || !meeting.is_sub_group ? result : sub_group_call(jit, meeting, name);
}
