#include "kernel/checks/hazard.h"

#include "base/invariant.h"

#include <glib.h>

struct kernel_hazard *hazard_add(struct hazards *hazards, enum rule rule, bool proven,
                                 const struct advice *advice, char *message)
{
    ARRAY_PUSH(&hazards->list, (struct kernel_hazard){.rule = rule,
                                                      .proven = proven,
                                                      .message = message,
                                                      .explanation = advice->explanation,
                                                      .fix = advice->fix,
                                                      .argument = NO_HAZARD_ARGUMENT,
                                                      .object = UINT32_MAX});
    return &hazards->list.items[hazards->list.count - 1];
}

void hazard_add_witness(struct kernel_hazard *hazard, const char *role,
                        const struct kernel_place *place, char *detail)
{
    INVARIANT(hazard->witness_count < COUNT_OF(hazard->witnesses));
    if (!hazard->bug && place)
        hazard->bug = place->line;
    hazard->witnesses[hazard->witness_count++] =
        (struct kernel_witness){role, detail, .place = place};
}

static void free_hazard(const struct kernel_hazard *hazard)
{
    free((char *)hazard->message);
    for (size_t i = 0; i < hazard->witness_count; i++) {
        free((char *)hazard->witnesses[i].detail);
        free((char *)hazard->witnesses[i].spot.access.object);
    }
}

void hazards_drop(struct hazards *hazards, size_t index)
{
    struct kernel_hazard *hazard = &hazards->list.items[index];
    free_hazard(hazard);
    memmove(hazard, hazard + 1, (--hazards->list.count - index) * sizeof *hazard);
}

static bool share_a_line(const struct kernel_hazard *a, const struct kernel_hazard *b)
{
    for (size_t i = 0; i < a->witness_count; i++)
        for (size_t k = 0; k < b->witness_count; k++) {
            const struct kernel_place *left = a->witnesses[i].place, *right = b->witnesses[k].place;
            if (left && right && left->line == right->line && !strcmp(left->file, right->file))
                return true;
        }
    return false;
}

/* Harmless stores, as to a halo, come on many lines, which would be as many warnings. */
bool hazards_are_one_bug(const struct kernel_hazard *a, const struct kernel_hazard *b)
{
    if (a->rule != b->rule || a->bug == b->bug)
        return a->rule == b->rule;
    return a->raced_object && a->raced_object == b->raced_object &&
           (!a->proven || !b->proven || share_a_line(a, b));
}

void hazards_drop_repeat(struct hazards *hazards)
{
    size_t last = hazards->list.count - 1;
    const struct kernel_hazard *list = hazards->list.items;
    for (size_t i = 0; i < last; i++)
        if (hazards_are_one_bug(&list[i], &list[last])) {
            hazards_drop(hazards, list[last].proven && !list[i].proven ? i : last);
            return;
        }
}

void hazards_leave_open(struct hazards *hazards, rule_set rules, const char *format, ...)
{
    rules &= ~hazards->open_rules;
    if (!rules)
        return;
    hazards->open_rules |= rules;
    va_list arguments;
    va_start(arguments, format);
    char *subject = alloc_vformat(format, arguments);
    va_end(arguments);
    ARRAY_PUSH(&hazards->questions, (struct open_question){rules, subject, NULL});
}

char *open_question_phrase(const struct open_question *question)
{
    GString *text = g_string_new(NULL);
    for (rule_set left = question->rules; left; left &= left - 1)
        g_string_append_printf(text, "%s%s",
                               !text->len          ? ""
                               : left & (left - 1) ? ", "
                                                   : " and ",
                               rule_name((enum rule)__builtin_ctz(left)));
    g_string_append_printf(text, " cannot judge %s", question->subject);
    return g_string_free(text, false);
}

void hazards_free(struct hazards *hazards)
{
    ARRAY_FOREACH (hazard, &hazards->list)
        free_hazard(hazard);
    ARRAY_FOREACH (question, &hazards->questions)
        free((char *)question->subject);
    ARRAY_FREE(&hazards->list);
    ARRAY_FREE(&hazards->questions);
    hazards->open_rules = 0;
}
