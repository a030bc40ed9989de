#include "kernel/compile/spirv.h"

enum {
    HEADER_WORDS = 5,
    OP_SPEC_CONSTANT_TRUE = 48,
    OP_SPEC_CONSTANT_FALSE = 49,
    OP_SPEC_CONSTANT = 50,
    OP_FUNCTION = 54,
    OP_DECORATE = 71,
    DECORATION_SPEC_ID = 1
};

/* Decorations come before constants, and both before the functions. */
static void set_default(uint32_t *words, size_t count, struct recipe_constant constant)
{
    uint32_t target = 0;
    for (size_t at = HEADER_WORDS, size; at < count; at += size) {
        uint32_t *operands = words + at + 1, opcode = words[at] & 0xffff;
        size = words[at] >> 16;
        if (!size || size > count - at || opcode == OP_FUNCTION)
            return;
        if (opcode == OP_DECORATE && size == 4 && operands[1] == DECORATION_SPEC_ID &&
            operands[2] == constant.id)
            target = operands[0];
        if (size < 3 || operands[1] != target)
            continue;
        if (opcode == OP_SPEC_CONSTANT_TRUE || opcode == OP_SPEC_CONSTANT_FALSE)
            words[at] = 3 << 16 | (constant.value ? OP_SPEC_CONSTANT_TRUE : OP_SPEC_CONSTANT_FALSE);
        else if (opcode == OP_SPEC_CONSTANT && size <= 5)
            memcpy(operands + 2, &constant.value, (size - 3) * sizeof *words);
    }
}

struct text spirv_specialized(const struct kernel_program *program)
{
    bool is_plain = program->kind != RECIPE_SPECIALIZED;
    struct text original = (is_plain ? program : program->inputs.items[0])->fields[FIELD_CODE];
    struct text code = text_copy(original.data, original.size);
    const struct recipe_constant *constants = (const void *)program->fields[FIELD_CODE].data;
    for (size_t i = 0; !is_plain && i < program->fields[FIELD_CODE].size / sizeof *constants; i++)
        set_default((void *)code.data, code.size / sizeof(uint32_t), constants[i]);
    return code;
}
