/* Functions of images and samplers. */
#include "kernel/execute/builtins/images.h"
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/types.h"

static struct run_site *image_site(struct jit *jit, const struct jit_builtin *call,
                                   enum execute_action action, const char *suffix)
{
    LLVMValueRef image = LLVMGetOperand(call->instruction, 0);
    struct run_site *site = jit_access_site(jit, image, action, 0, 0);
    site->axes = (uint8_t)(strstr(call->mangling, "ocl_image")[strlen("ocl_image")] - '0');
    site->has_layers = strstr(call->mangling, "_array");
    site->number = (struct run_number){32, *suffix == 'i', *suffix == 'f' || *suffix == 'h'};
    return site;
}

static void give_coordinates(struct jit *jit, const struct jit_builtin *call, struct run_site *site,
                             unsigned index)
{
    site->has_real_coordinates = jit_argument_number(jit, call, index).is_real;
    LLVMValueRef taint = NULL;
    for (unsigned i = 0; i < site->axes + (unsigned)site->has_layers; i++) {
        struct jit_lane lane = jit_argument(call, index, i);
        jit_store(jit, lane.bits, JIT_ITEM(value) + (IMAGE_COORDINATES + i) * sizeof(uint32_t));
        taint = jit_worse_taint(jit, taint, lane.taint);
    }
    jit_use(jit, (struct jit_lane){NULL, taint}, EXECUTE_ADDRESSES);
}

static struct jit_value read_image(struct jit *jit, const struct jit_builtin *call,
                                   const char *suffix)
{
    struct run_site *site = image_site(jit, call, EXECUTE_READS, suffix);
    LLVMValueRef sampler = call->count == 3 ? jit_control(jit, call, 1) : jit_word(EXECUTE_NEAREST);
    give_coordinates(jit, call, site, call->count - 1);
    if (site->has_real_coordinates &&
        (!LLVMIsAConstantInt(sampler) || LLVMConstIntGetZExtValue(sampler) & EXECUTE_LINEAR))
        ARRAY_PUSH(&jit->inexact_values, call->instruction);
    JIT_CALL(images_read, LLVMVoidType(), jit->item, jit_address(site),
             jit_argument(call, 0, 0).bits, sampler);
    struct jit_value colour = jit_result(jit, call);
    for (unsigned i = 0; i < colour.count; i++) {
        LLVMValueRef bits = jit_load(jit, site->number.is_real ? LLVMFloatType() : LLVMInt32Type(),
                                     JIT_ITEM(value) + (IMAGE_COLOUR + i) * sizeof(uint32_t));
        colour.lanes[i] =
            (struct jit_lane){*suffix == 'h' ? jit_close_real(jit, bits, LLVMInt16Type()) : bits,
                              jit_take_taint(jit, i)};
    }
    return colour;
}

static struct jit_value write_image(struct jit *jit, const struct jit_builtin *call,
                                    const char *suffix)
{
    struct run_site *site = image_site(jit, call, EXECUTE_WRITES, suffix);
    give_coordinates(jit, call, site, 1);
    for (unsigned i = 0; i < IMAGE_COORDINATES; i++) {
        struct jit_lane lane = jit_argument(call, 2, i);
        if (*suffix == 'h')
            lane.bits = jit_close_real(jit, jit_open_real(jit, lane.bits), LLVMFloatType());
        jit_store(jit, lane.bits, JIT_ITEM(value) + (IMAGE_COLOUR + i) * sizeof(uint32_t));
        jit_give_taint(jit, i, lane.taint);
    }
    JIT_CALL(images_write, LLVMVoidType(), jit->item, jit_address(site),
             jit_argument(call, 0, 0).bits);
    return jit_result(jit, call);
}

static struct jit_value query_image(struct jit *jit, const struct jit_builtin *call,
                                    const char *name)
{
    static const char *const names[] = {"width", "height", "depth", "channel_order",
                                        "channel_data_type"};
    bool is_flat = strstr(call->mangling, "ocl_image1d"),
         is_solid = strstr(call->mangling, "ocl_image3d");
    unsigned first = 0, count = 1;
    if (!strcmp(name, "dim"))
        count = is_solid ? 3 : 2;
    else if (!strcmp(name, "array_size"))
        first = is_flat ? IMAGE_HEIGHT : IMAGE_DEPTH;
    else
        while (first < COUNT_OF(names) && strcmp(name, names[first]) != 0)
            first++;
    if (first == COUNT_OF(names))
        return JIT_NOT_MINE;
    struct jit_value result = jit_result(jit, call);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef word = JIT_CALL(images_query, LLVMInt64Type(), jit->item,
                                     jit_address(jit_site(jit, EXECUTE_CALLS)),
                                     jit_argument(call, 0, 0).bits, jit_word(first + i));
        result.lanes[i].bits = jit_from_bits(jit, word, jit_result_lane_type(jit, call));
    }
    return result;
}

struct jit_value jit_image_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if (call->count == 1 && !strcmp(name, "__translate_sampler_initializer"))
        return jit_scalar(jit, (struct jit_lane){jit_control(jit, call, 0), NULL});
    if (!strstr(call->mangling, "ocl_image") || strstr(call->mangling, "_msaa"))
        return JIT_NOT_MINE;
    /* Further arguments choose a level of detail. */
    if (call->count == 2U + !!strstr(call->mangling, "ocl_sampler") &&
        jit_skip(&name, "read_image"))
        return read_image(jit, call, name);
    if (call->count == 3 && jit_skip(&name, "write_image"))
        return write_image(jit, call, name);
    return call->count == 1 && jit_skip(&name, "get_image_") ? query_image(jit, call, name)
                                                             : JIT_NOT_MINE;
}
