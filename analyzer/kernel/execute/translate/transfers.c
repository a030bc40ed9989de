#include "kernel/execute/translate/transfers.h"

#include "kernel/execute/memory/access.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/operands.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/types.h"
#include "kernel/execute/translate/windows.h"
#include "kernel/lower/lanes.h"

static unsigned lane_size(const struct jit_lane *lane)
{
    return (jit_width(LLVMTypeOf(lane->bits)) + 7) / 8;
}

/* Adjacent lanes. */
static void read_run(struct jit *jit, const struct run_site *site, LLVMValueRef pointer,
                     struct jit_lane *lanes)
{
    LLVMValueRef bytes = jit->program->is_careful ? JIT_CALL(access_read, jit_pointer_type(),
                                                             jit->item, jit_address(site), pointer)
                                                  : jit_touch_quickly(jit, site, pointer);
    for (unsigned i = 0; i < site->size / site->lane_size; i++) {
        LLVMTypeRef type = LLVMTypeOf(lanes[i].bits);
        LLVMTypeRef stored = jit_width(type) % 8 ? LLVMIntType(8U * site->lane_size) : type;
        LLVMValueRef bits = jit_load(jit, stored, bytes, i * site->lane_size);
        lanes[i] = (struct jit_lane){stored == type ? bits : jit_from_bits(jit, bits, type),
                                     jit_take_taint(jit, i)};
    }
}

static void write_run(struct jit *jit, const struct run_site *site, LLVMValueRef pointer,
                      const struct jit_lane *lanes)
{
    unsigned count = site->size / site->lane_size;
    for (unsigned i = 0; i < count; i++)
        jit_give_taint(jit, i, lanes[i].taint);
    LLVMValueRef bytes = jit->program->is_careful ? jit_offset(jit, JIT_ITEM(value))
                                                  : jit_touch_quickly(jit, site, pointer);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef bits = lanes[i].bits;
        if (jit_width(LLVMTypeOf(bits)) % 8)
            bits = jit_resize(jit, bits, 8U * site->lane_size, false);
        jit_store(jit, bits, bytes, i * site->lane_size);
    }
    if (jit->program->is_careful)
        JIT_CALL(access_write, LLVMVoidType(), jit->item, jit_address(site), pointer);
}

static void transfer_lanes(struct jit *jit, struct jit_transfer transfer, struct jit_value value,
                           enum execute_action action)
{
    unsigned size = lane_size(value.lanes);
    if (value.count > RUN_MAX_LANES || value.count * size > RUN_MAX_LANES * sizeof(uint64_t))
        jit_fail(jit, "it has a vector of over %d lanes or 128 bytes", RUN_MAX_LANES);
    for (unsigned first = 0, end; first < value.count; first = end + 1) {
        for (end = first; end < value.count && transfer.chosen >> end & 1;)
            end++;
        if (end == first)
            continue;
        struct run_site *site =
            jit_access_site(jit, transfer.pointer.source, action, (end - first) * size,
                            (transfer.alignment ? transfer.alignment : size) | first * size);
        site->lane_size = (uint8_t)size;
        site->is_volatile = transfer.is_volatile;
        site->polls = transfer.polls;
        struct jit_pointer pointer =
            jit_advance(jit, transfer.pointer, (struct jit_lane){jit_word(first), NULL}, size);
        LLVMValueRef address = jit_use(jit, pointer.lane, EXECUTE_ADDRESSES);
        if (action == EXECUTE_WRITES)
            write_run(jit, site, address, value.lanes + first);
        else
            read_run(jit, site, address, value.lanes + first);
    }
}

void jit_read_lanes(struct jit *jit, struct jit_transfer transfer, struct jit_value lanes)
{
    transfer_lanes(jit, transfer, lanes,
                   transfer.is_seed ? EXECUTE_READS_ATOMICALLY : EXECUTE_READS);
}

void jit_write_lanes(struct jit *jit, struct jit_transfer transfer, struct jit_value lanes)
{
    transfer_lanes(jit, transfer, lanes, EXECUTE_WRITES);
}

struct jit_transfer jit_plain_transfer(struct jit_pointer pointer)
{
    return (struct jit_transfer){.pointer = pointer, .chosen = EVERY_LANE};
}

static void transfer_members(struct jit *jit, struct jit_transfer transfer, LLVMTypeRef type,
                             struct jit_lane *lanes, bool writes)
{
    if (!jit_is_aggregate(type)) {
        (writes ? jit_write_lanes : jit_read_lanes)(
            jit, transfer, (struct jit_value){jit_lane_count(jit, type), lanes});
        return;
    }
    for (unsigned i = 0; i < jit_member_count(type); i++) {
        struct jit_transfer member = transfer;
        uint64_t offset = jit_member_offset(jit, type, i);
        member.pointer =
            jit_advance(jit, transfer.pointer, (struct jit_lane){jit_word(offset), NULL}, 1);
        member.alignment |= (unsigned)offset;
        transfer_members(jit, member, jit_member_type(type, i), lanes, writes);
        lanes += jit_lane_count(jit, jit_member_type(type, i));
    }
}

struct jit_value jit_load_instruction(struct jit *jit, LLVMValueRef load)
{
    struct jit_value value = jit_zero(jit, LLVMTypeOf(load));
    struct jit_transfer transfer = {
        jit_pointer_operand(jit, load, 0), LLVMGetAlignment(load),
        jit_is_aggregate(LLVMTypeOf(load)) ? EVERY_LANE : lanes_used_of(load),
        LLVMGetVolatile(load),
        .is_seed = value.count == 1 && jit_is_swapped(jit, LLVMGetOperand(load, 0))};
    if (transfer.is_volatile || transfer.is_seed)
        transfer.polls =
            jit_note_polling(jit, transfer.pointer.source) || jit->swapped_pointers.count;
    jit_check_indexes(jit, 0, EXECUTE_READS);
    transfer_members(jit, transfer, LLVMTypeOf(load), value.lanes, false);
    return value;
}

void jit_store_instruction(struct jit *jit, LLVMValueRef store)
{
    struct jit_transfer transfer = {jit_pointer_operand(jit, store, 1), LLVMGetAlignment(store),
                                    lanes_assigned_by(store),
                                    .is_volatile = LLVMGetVolatile(store)};
    jit_check_indexes(jit, 1, EXECUTE_WRITES);
    transfer_members(jit, transfer, LLVMTypeOf(LLVMGetOperand(store, 0)),
                     jit_operand(jit, store, 0).lanes, true);
}
