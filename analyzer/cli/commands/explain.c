#include "cli/commands/subcommand.h"
#include "report/core/manual.h"

static int explain(const struct options *options)
{
    if (options->operands.count == 0) {
        manual_list(stdout);
        return STATUS_CLEAN;
    }
    char *error = NULL;
    enum rule rule = rule_find(options->operands.items[0], &error);
    if (complain_of(error))
        return STATUS_BAD_INPUT;
    manual_print(rule, stdout);
    return STATUS_CLEAN;
}

const struct subcommand explain_command = {
    .name = "explain",
    .operands = "[RULE]",
    .summary = "describe a rule, or list the rules",
    .description =
        "Prints what a rule finds, an example, its fixes, and what it cannot see. Without "
        "a rule, lists them all.",
    .most_operands = 1,
    .run = explain,
};
