/* vload and vstore, copies of blocks, address spaces, and printf. */
#include "kernel/execute/calls/call.h"
#include "kernel/execute/memory/access.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/transfers.h"
#include "kernel/execute/translate/types.h"

/* The last two arguments are an index and a pointer. */
static struct jit_transfer vector_at(struct jit *jit, const struct jit_builtin *call,
                                     struct jit_value lanes, bool is_aligned)
{
    unsigned stride = lanes.count == 3 && is_aligned ? 4 : lanes.count;
    struct jit_pointer base = jit_pointer_operand(jit, call->instruction, call->count - 1);
    return jit_plain_transfer(jit_advance(jit, base, jit_argument(call, call->count - 2, 0),
                                          stride * jit_width(LLVMTypeOf(lanes.lanes->bits)) / 8));
}

static struct jit_value load_vector(struct jit *jit, const struct jit_builtin *call,
                                    const char *suffix)
{
    struct jit_value value = jit_result(jit, call);
    bool has_halves = strstr(suffix, "_half");
    for (unsigned i = 0; has_halves && i < value.count; i++)
        value.lanes[i].bits = LLVMConstNull(LLVMInt16Type());
    jit_read_lanes(jit, vector_at(jit, call, value, *suffix == 'a'), value);
    for (unsigned i = 0; has_halves && i < value.count; i++)
        value.lanes[i].bits = jit_close_real(jit, jit_open_real(jit, value.lanes[i].bits),
                                             jit_result_lane_type(jit, call));
    return value;
}

static void store_vector(struct jit *jit, const struct jit_builtin *call, const char *suffix)
{
    struct jit_value value = call->arguments[0];
    if (strstr(suffix, "_half")) {
        struct run_conversion conversion = {jit_argument_number(jit, call, 0),
                                            {16, false, true},
                                            jit_rounding(suffix, ROUND_NEAREST),
                                            false};
        const void *kept = arena_keep(jit->keep, alloc_copy(&conversion, sizeof conversion));
        value = jit_new_value(jit, value.count);
        for (unsigned i = 0; i < value.count; i++) {
            struct jit_lane lane = jit_argument(call, 0, i);
            LLVMValueRef half = JIT_CALL(numbers_convert, LLVMInt64Type(), jit_address(kept),
                                         jit_to_word(jit, lane.bits));
            value.lanes[i] = (struct jit_lane){jit_resize(jit, half, 16, false), lane.taint};
        }
    }
    jit_write_lanes(jit, vector_at(jit, call, value, *suffix == 'a'), value);
}

/* The operands of llvm.memcpy, llvm.memmove and llvm.memset. */
static struct run_site *block_site(struct jit *jit, const struct jit_builtin *call, unsigned index,
                                   enum execute_action action)
{
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(
        call->instruction, index + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    LLVMValueRef size = jit_argument(call, 2, 0).bits;
    jit_check_indexes(jit, index, action);
    bool is_known = attribute && LLVMIsAConstantInt(size);
    return jit_access_site(jit, LLVMGetOperand(call->instruction, index), action,
                           is_known ? (uint32_t)LLVMConstIntGetZExtValue(size) : 0,
                           is_known ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1);
}

static void change_block(struct jit *jit, const struct jit_builtin *call, bool copies)
{
    jit->function_name = NULL;
    struct run_site *site = block_site(jit, call, 0, EXECUTE_WRITES);
    site->destination = site;
    if (copies)
        site->source = block_site(jit, call, 1, EXECUTE_READS);
    LLVMValueRef words[3];
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        words[i] = jit_to_word(jit, jit_use(jit, jit_argument(call, i, 0), EXECUTE_ADDRESSES));
    JIT_CALL(copies ? access_copy : access_fill, LLVMVoidType(), jit->item, jit_address(site),
             words[0], words[1], words[2]);
}

static LLVMValueRef is_in_space(struct jit *jit, LLVMValueRef pointer, enum execute_space space)
{
    return jit_compare(jit, LLVMIntEQ, JIT_CALL(access_space, LLVMInt64Type(), jit->item, pointer),
                       jit_word(space));
}

static struct jit_value space_call(struct jit *jit, const struct jit_builtin *call,
                                   const char *name)
{
    static const char *const casts[] = {[EXECUTE_PRIVATE] = "to_private",
                                        [EXECUTE_GLOBAL] = "to_global",
                                        [EXECUTE_LOCAL] = "to_local"};
    struct jit_lane lane = jit_argument(call, 0, 0);
    if (!strcmp(name, "get_fence")) {
        lane.bits = jit_select(jit, is_in_space(jit, lane.bits, EXECUTE_LOCAL),
                               jit_word(1 << FENCED_LOCAL), jit_word(1 << FENCED_GLOBAL));
        lane.bits = jit_from_bits(jit, lane.bits, jit_result_lane_type(jit, call));
        return jit_scalar(jit, lane);
    }
    for (enum execute_space space = 0; space < COUNT_OF(casts); space++)
        if (casts[space] && !strcmp(name, casts[space])) {
            lane.bits = jit_select(jit, is_in_space(jit, lane.bits, space), lane.bits, jit_word(0));
            return jit_scalar(jit, lane);
        }
    return JIT_NOT_MINE;
}

/* The driver has printed it already. */
static void print(struct jit *jit, const struct jit_builtin *call)
{
    for (unsigned i = 1; i < call->count; i++) {
        struct jit_lane lane = jit_argument(call, i, 0);
        if (lane.taint && jit->program->is_careful)
            lane.taint =
                jit_select(jit, jit_compare(jit, LLVMIntEQ, lane.taint, jit_taint(TAINT_INEXACT)),
                           jit_taint(0), lane.taint);
        jit_use(jit, lane, EXECUTE_CALLS);
    }
}

struct jit_value jit_memory_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if (call->count == 2 && jit_skip(&name, "vload"))
        return load_vector(jit, call, name);
    if (call->count == 3 && jit_skip(&name, "vstore"))
        store_vector(jit, call, name);
    else if (jit_skip(&name, "llvm.memcpy") || jit_skip(&name, "llvm.memmove"))
        change_block(jit, call, true);
    else if (jit_skip(&name, "llvm.memset"))
        change_block(jit, call, false);
    else if (!strcmp(name, "printf"))
        print(jit, call);
    else if (strcmp(name, "prefetch") != 0)
        return call->count == 1 ? space_call(jit, call, name + strspn(name, "_")) : JIT_NOT_MINE;
    return jit_result(jit, call);
}
