#include "kernel/checks/hazard.h"

struct kernel_hazard *hazard_add(struct hazards *hazards, enum kernel_hazard_kind kind, bool proven,
                                 const struct advice *advice, char *message)
{
    ARRAY_PUSH(&hazards->list, (struct kernel_hazard){.kind = kind,
                                                      .proven = proven,
                                                      .message = message,
                                                      .explanation = advice->explanation,
                                                      .fix = advice->fix});
    return &hazards->list.items[hazards->list.count - 1];
}

void hazard_add_witness(struct kernel_hazard *hazard, const char *role,
                        const struct kernel_place *place, char *detail)
{
    hazard->witnesses[hazard->witness_count++] = (struct kernel_witness){role, detail, place};
}

void hazards_leave_unchecked(struct hazards *hazards, const char *format, ...)
{
    if (hazards->unchecked)
        return;
    va_list arguments;
    va_start(arguments, format);
    hazards->unchecked = alloc_vformat(format, arguments);
    va_end(arguments);
}

void hazards_free(struct hazards *hazards)
{
    ARRAY_FOREACH (hazard, &hazards->list) {
        free((char *)hazard->message);
        for (size_t i = 0; i < hazard->witness_count; i++)
            free((char *)hazard->witnesses[i].detail);
    }
    ARRAY_FREE(&hazards->list);
    free(hazards->unchecked);
    hazards->unchecked = NULL;
}
