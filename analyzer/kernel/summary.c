#include "kernel/summary.h"

#include "kernel/compile/declarations.h"

static void list_variables(const struct ir *ir, struct kernel_summary *summary)
{
    ARRAY(struct kernel_variable) variables = {0};
    ARRAY_FOREACH (object, &ir->objects)
        if (object->kind == IR_GLOBAL && object->uses)
            ARRAY_PUSH(&variables, (struct kernel_variable){ir->bytes.items + object->name,
                                                            object->size, object->uses,
                                                            (size_t)(object - ir->objects.items)});
    summary->variables = variables.items;
    summary->variable_count = variables.count;
}

static bool is_steered_by(const struct ir *ir, enum ir_trait trait)
{
    ARRAY_FOREACH (op, &ir->ops)
        if (ir_is_access(op) && op->space != IR_IN_PRIVATE && op->space != IR_IN_LOCAL)
            IR_FOREACH (operand, ir, op->operands)
                if ((op->code == IR_TEXEL || operand_at != IR_DATA) &&
                    (ir->ops.items[operand].traits | ir->blocks.items[op->block].traits) & trait)
                    return true;
    return false;
}

void summary_from_ir(struct kernel_code *code)
{
    const struct ir *ir = &code->ir;
    size_t count = ir->header.parameter_count;
    struct kernel_parameter *parameters = alloc_zeroed(count, sizeof *parameters);
    for (size_t i = 0; i < count; i++) {
        const struct ir_object *object = &ir->objects.items[i];
        const char *name = ir->bytes.items + object->name;
        bool is_memory = object->kind == IR_BUFFER;
        parameters[i] = (struct kernel_parameter){*name ? alloc_string(name) : NULL, is_memory,
                                                  is_memory ? object->uses : 0};
    }
    code->summary = (struct kernel_summary){.parameters = parameters,
                                            .parameter_count = count,
                                            .indirect_uses = ir->objects.items[count].uses,
                                            .is_steered_by_data = is_steered_by(ir, IR_LOADED),
                                            .is_steered_inexactly = is_steered_by(ir, IR_INEXACT),
                                            .releases = ir->header.releases,
                                            .acquires = ir->header.acquires};
    list_variables(ir, &code->summary);
}

void summary_from_declaration(struct kernel_code *code, const struct kernel_program *program)
{
    code->summary = (struct kernel_summary){.obstacle = code->obstacle.reason,
                                            .remedy = code->obstacle.remedy,
                                            .indirect_uses = KERNEL_READS | KERNEL_WRITES,
                                            .releases = KERNEL_SCOPE_ALL_DEVICES,
                                            .acquires = KERNEL_SCOPE_ALL_DEVICES};
    while (program->kind != RECIPE_SOURCE && program->inputs.count &&
           (program->kind != RECIPE_LINKED || program->inputs.count == 1))
        program = program->inputs.items[0];
    if (program->kind == RECIPE_SOURCE)
        code->summary.parameters = declarations_read(program->fields[FIELD_CODE].data, code->name,
                                                     &code->summary.parameter_count);
}

void summary_free(struct kernel_summary *summary)
{
    for (size_t i = 0; i < summary->parameter_count; i++)
        free((char *)summary->parameters[i].name);
    free((void *)summary->parameters);
    free((void *)summary->variables);
}
