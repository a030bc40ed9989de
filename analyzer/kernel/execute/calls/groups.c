/* Barriers, and the functions of work-groups and sub-groups. */
#include "kernel/execute/builtins/meetings.h"
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/arithmetic.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/transfers.h"
#include "kernel/execute/translate/types.h"

enum { FIRST_OPERAND = 1, SECOND_OPERAND = 2 };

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
    site->number = (struct run_number){(uint8_t)jit_width(LLVMTypeOf(value.bits)), false, false};
    if (meeting->call->count && meeting->operation < RUN_AND)
        site->number = jit_argument_number(jit, meeting->call, 0);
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
        /* The device may add or multiply in any order. */
        if (jit_argument_number(jit, meeting->call, 0).is_real &&
            (meeting->operation == RUN_ADD || meeting->operation == RUN_MULTIPLY))
            lane.taint = jit_inexact_taint(jit, lane.taint);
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
    bool has_clusters = jit_skip(&name, "clustered_");
    if (meeting.call->count != 1U + has_clusters)
        return JIT_NOT_MINE;
    meeting.allows_absentees |= has_clusters;
    jit_skip(&name, "reduce_");
    name = !strcmp(name, "all") ? "logical_and" : !strcmp(name, "any") ? "logical_or" : name;
    bool is_logical = jit_skip(&name, "logical_");
    for (meeting.operation = 0; meeting.operation < COUNT_OF(operations); meeting.operation++)
        if (operations[meeting.operation] && !strcmp(name, operations[meeting.operation]))
            return attend_by_lanes(jit, &meeting,
                                   has_clusters ? jit_control(jit, meeting.call, 1) : jit_word(0),
                                   is_logical);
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

static struct jit_value rotate(struct jit *jit, struct jit_meeting meeting)
{
    const struct jit_builtin *call = meeting.call;
    LLVMValueRef size = call->count == 3 ? jit_control(jit, call, 2) : jit_sub_group_size(jit);
    LLVMValueRef own = jit_sub_group_local_id(jit);
    LLVMValueRef moved = jit_binary(jit, LLVMAdd, own, jit_control(jit, call, 1));
    /* Sizes are powers of two, so only the bits below the size change. */
    LLVMValueRef changes = jit_binary(jit, LLVMAnd, jit_binary(jit, LLVMXor, own, moved),
                                      jit_binary(jit, LLVMSub, size, jit_word(1)));
    meeting.meeting = RUN_SHUFFLE;
    return attend_by_lanes(jit, &meeting, jit_binary(jit, LLVMXor, own, changes), false);
}

static struct jit_value all_equal(struct jit *jit, struct jit_meeting meeting)
{
    struct jit_lane own = jit_argument(meeting.call, 0, 0);
    struct jit_lane first = attend(jit, &meeting, own, jit_word(0));
    LLVMValueRef agrees = jit_argument_number(jit, meeting.call, 0).is_real
                              ? jit_real_compare(jit, LLVMRealOEQ, own.bits, first.bits)
                              : jit_compare(jit, LLVMIntEQ, own.bits, first.bits);
    own.bits = jit_from_bits(jit, agrees, jit_result_lane_type(jit, meeting.call));
    meeting.meeting = RUN_REDUCE;
    meeting.operation = RUN_AND;
    return jit_scalar(jit, attend(jit, &meeting, own, jit_word(0)));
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
    if ((call->count == 2 && !strcmp(name, "rotate")) ||
        (call->count == 3 && !strcmp(name, "clustered_rotate")))
        return rotate(jit, meeting);
    if (call->count == 1 && !strcmp(name, "all_equal"))
        return all_equal(jit, meeting);
    if (!strcmp(name, "elect"))
        return elect(jit, meeting);
    if (call->count == 1 && !strcmp(name, "broadcast_first"))
        return attend_by_lanes(jit, &meeting, jit_word(0), false);
    return call->count == 1 && !strcmp(name, "ballot") ? ballot(jit, meeting) : JIT_NOT_MINE;
}

struct jit_value jit_group_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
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
    struct jit_value result = combine(jit, meeting, name);
    return result.lanes || !meeting.is_sub_group ? result : sub_group_call(jit, meeting, name);
}
