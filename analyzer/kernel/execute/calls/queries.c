/* get_global_id and its kin. */
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"

#define OF_ITEM(field) false, offsetof(struct run_item, field)
#define OF_GROUP(field) true, offsetof(struct run_group, field)

static const struct jit_query {
    const char *name;
    bool sees_groups, is_of_group;
    size_t offset;
} queries[] = {
    {"global_id", false, OF_ITEM(global_id)},
    {"global_size", false, OF_GROUP(global_size)},
    {"global_offset", false, OF_GROUP(global_offset)},
    {"local_id", true, OF_ITEM(local_id)},
    {"local_size", true, OF_GROUP(size)},
    {"enqueued_local_size", true, OF_GROUP(enqueued_size)},
    {"group_id", true, OF_GROUP(id)},
    {"num_groups", true, OF_GROUP(group_count)},
};

static LLVMValueRef base_of(struct jit *jit, bool is_of_group)
{
    return is_of_group ? jit_load_fixed(jit, jit_pointer_type(), JIT_ITEM(group)) : jit->item;
}

static LLVMValueRef word_at(struct jit *jit, bool is_of_group, size_t offset, unsigned axis)
{
    return jit_load_fixed(jit, LLVMInt64Type(), base_of(jit, is_of_group),
                          offset + axis * sizeof(uint64_t));
}

static LLVMValueRef count_at(struct jit *jit, bool is_of_group, size_t offset)
{
    return jit_to_word(jit,
                       jit_load_fixed(jit, LLVMInt32Type(), base_of(jit, is_of_group), offset));
}

static LLVMValueRef along_axis(struct jit *jit, const struct jit_query *query, LLVMValueRef axis)
{
    LLVMValueRef last = jit_word(RUN_AXES - 1);
    axis = jit_select(jit, jit_compare(jit, LLVMIntULT, axis, last), axis, last);
    LLVMValueRef entry = LLVMBuildGEP2(jit->builder, LLVMInt64Type(),
                                       base_of(jit, query->is_of_group), &axis, 1, "");
    return jit_load_fixed(jit, LLVMInt64Type(), entry, query->offset);
}

LLVMValueRef jit_local_size(struct jit *jit, unsigned axis)
{
    return word_at(jit, OF_GROUP(size), axis);
}

LLVMValueRef jit_sub_group_size(struct jit *jit)
{
    jit->program->sees_groups = jit->program->sees_sub_groups = true;
    return word_at(jit, OF_GROUP(sub_group_size), 0);
}

LLVMValueRef jit_sub_group_local_id(struct jit *jit)
{
    return jit_binary(jit, LLVMURem, count_at(jit, OF_ITEM(index)), jit_sub_group_size(jit));
}

static LLVMValueRef global_linear_id(struct jit *jit)
{
    LLVMValueRef sum = jit_word(0);
    for (unsigned axis = 3; axis-- > 0;) {
        LLVMValueRef id = word_at(jit, OF_ITEM(global_id), axis);
        id = jit_binary(jit, LLVMSub, id, word_at(jit, OF_GROUP(global_offset), axis));
        sum = jit_binary(jit, LLVMMul, sum, word_at(jit, OF_GROUP(global_size), axis));
        sum = jit_binary(jit, LLVMAdd, sum, id);
    }
    return sum;
}

static LLVMValueRef smaller(struct jit *jit, LLVMValueRef a, LLVMValueRef b)
{
    return jit_select(jit, jit_compare(jit, LLVMIntULT, a, b), a, b);
}

LLVMValueRef jit_own_sub_group_size(struct jit *jit)
{
    LLVMValueRef first =
        jit_binary(jit, LLVMSub, count_at(jit, OF_ITEM(index)), jit_sub_group_local_id(jit));
    return smaller(jit, jit_binary(jit, LLVMSub, count_at(jit, OF_GROUP(item_count)), first),
                   jit_sub_group_size(jit));
}

static LLVMValueRef sub_groups_in(struct jit *jit, LLVMValueRef items)
{
    LLVMValueRef last = jit_binary(jit, LLVMSub, items, jit_word(1));
    return jit_binary(jit, LLVMAdd, jit_binary(jit, LLVMUDiv, last, jit_sub_group_size(jit)),
                      jit_word(1));
}

static LLVMValueRef enqueued_items(struct jit *jit)
{
    LLVMValueRef items = jit_word(1);
    for (unsigned axis = 0; axis < 3; axis++)
        items = jit_binary(jit, LLVMMul, items, word_at(jit, OF_GROUP(enqueued_size), axis));
    return items;
}

static LLVMValueRef plain_query(struct jit *jit, const char *name)
{
    if (!strcmp(name, "work_dim"))
        return word_at(jit, OF_GROUP(dimensions), 0);
    if (!strcmp(name, "global_linear_id"))
        return global_linear_id(jit);
    if (!strcmp(name, "local_linear_id")) {
        jit->program->sees_groups = true;
        return count_at(jit, OF_ITEM(index));
    }
    if (!strcmp(name, "sub_group_local_id"))
        return jit_sub_group_local_id(jit);
    if (!strcmp(name, "sub_group_id"))
        return jit_binary(jit, LLVMUDiv, count_at(jit, OF_ITEM(index)), jit_sub_group_size(jit));
    if (!strcmp(name, "max_sub_group_size"))
        return jit_sub_group_size(jit);
    if (!strcmp(name, "num_sub_groups"))
        return sub_groups_in(jit, count_at(jit, OF_GROUP(item_count)));
    if (!strcmp(name, "enqueued_num_sub_groups"))
        return sub_groups_in(jit, enqueued_items(jit));
    return !strcmp(name, "sub_group_size") ? jit_own_sub_group_size(jit) : NULL;
}

struct jit_value jit_query_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if (!jit_skip(&name, "get_"))
        return JIT_NOT_MINE;
    LLVMValueRef word = call->count ? NULL : plain_query(jit, name);
    for (size_t i = 0; call->count == 1 && i < COUNT_OF(queries); i++)
        if (!strcmp(name, queries[i].name)) {
            jit->program->sees_groups |= queries[i].sees_groups;
            word = along_axis(jit, &queries[i], jit_control(jit, call, 0));
        }
    if (!word)
        return JIT_NOT_MINE;
    return jit_scalar(
        jit, (struct jit_lane){jit_from_bits(jit, word, jit_result_lane_type(jit, call)), NULL});
}
