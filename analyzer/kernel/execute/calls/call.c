#include "kernel/execute/calls/call.h"

#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/operands.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/types.h"

bool jit_skip(const char **name, const char *prefix)
{
    size_t size = strlen(prefix);
    bool has_prefix = !strncmp(*name, prefix, size);
    *name += has_prefix ? size : 0;
    return has_prefix;
}

unsigned jit_rounding(const char *name, unsigned otherwise)
{
    static const char *const suffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    for (unsigned i = 0; i < COUNT_OF(suffixes); i++)
        if (strstr(name, suffixes[i]))
            return i;
    return otherwise;
}

/* A name in a mangling follows its length. */
static const char *past_name(const char *at, const char **name)
{
    char *start;
    size_t size = strtoul(at, &start, 10);
    *name = start;
    return start + strnlen(start, size);
}

/* Only the mangling says whether an integer is signed, and what a pointer points to. */
static void read_first_parameter(struct jit_builtin *call)
{
    const char *at = call->mangling;
    while (*at && strchr("PKVrU", *at))
        at = *at == 'U' ? past_name(at + 1, &(const char *){0}) : at + 1;
    unsigned lanes = 1;
    if (jit_skip(&at, "Dv")) {
        char *end;
        lanes = (unsigned)strtoul(at, &end, 10);
        at = end + (*end == '_');
    }
    call->is_signed = *at && strchr("casilx", *at);
    unsigned size = !*at                 ? 0
                    : strchr("cah", *at) ? 1
                    : strchr("stD", *at) ? 2
                    : strchr("ijf", *at) ? 4
                                         : 8;
    call->element_size = size * (lanes == 3 ? 4 : lanes);
}

struct jit_builtin jit_read_call(struct jit *jit, LLVMValueRef instruction)
{
    const char *symbol = jit_name(LLVMGetCalledValue(instruction)), *name = symbol;
    const char *end = jit_skip(&symbol, "_Z") ? past_name(symbol, &name) : symbol + strlen(symbol);
    if (end == name) /* a nested name of C++ */
        end += strlen(end);
    struct jit_builtin call = {
        .instruction = instruction,
        .name = arena_keep(jit->keep, alloc_format("%.*s", (int)(end - name), name)),
        .mangling = end,
        .count = LLVMGetNumArgOperands(instruction)};
    struct jit_value *arguments =
        arena_keep(&jit->scratch, alloc_zeroed(call.count + 1, sizeof *arguments));
    for (unsigned i = 0; i < call.count; i++)
        arguments[i] = jit_operand(jit, instruction, i);
    call.arguments = arguments;
    read_first_parameter(&call);
    return call;
}

struct jit_lane jit_argument(const struct jit_builtin *call, unsigned index, unsigned lane)
{
    return call->arguments[index].lanes[lane < call->arguments[index].count ? lane : 0];
}

LLVMValueRef jit_control(struct jit *jit, const struct jit_builtin *call, unsigned index)
{
    return jit_to_word(jit, jit_use(jit, jit_argument(call, index, 0), EXECUTE_CALLS));
}

struct run_number jit_argument_number(struct jit *jit, const struct jit_builtin *call,
                                      unsigned index)
{
    return jit_number(jit, LLVMTypeOf(LLVMGetOperand(call->instruction, index)), call->is_signed);
}

LLVMTypeRef jit_result_lane_type(struct jit *jit, const struct jit_builtin *call)
{
    return jit_lane_type(jit, LLVMTypeOf(call->instruction));
}

struct jit_value jit_result(struct jit *jit, const struct jit_builtin *call)
{
    return jit_zero(jit, LLVMTypeOf(call->instruction));
}

struct jit_value jit_map(struct jit *jit, const struct jit_builtin *call,
                         struct jit_lanewise function)
{
    struct jit_value result = jit_result(jit, call);
    for (unsigned lane = 0; lane < result.count; lane++) {
        LLVMValueRef bits[4] = {0}, taint = NULL;
        for (unsigned i = 0; i < function.count; i++) {
            bits[i] = jit_argument(call, i, lane).bits;
            taint = jit_worse_taint(jit, taint, jit_argument(call, i, lane).taint);
        }
        struct jit_operands operands = {call,
                                        jit_argument_number(jit, call, 0),
                                        jit_result_lane_type(jit, call),
                                        bits[0],
                                        bits[1],
                                        bits[2],
                                        bits[3]};
        result.lanes[lane] =
            (struct jit_lane){function.emit(jit, &operands), jit_derived_taint(jit, taint, NULL)};
    }
    return result;
}

struct jit_value jit_map_by_name(struct jit *jit, const struct jit_builtin *call,
                                 const struct jit_lanewise *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (table[i].count == call->count && !strcmp(table[i].name, call->name))
            return jit_map(jit, call, table[i]);
    return JIT_NOT_MINE;
}
