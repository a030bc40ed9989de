#include "finding/verdict.h"

#include "base/invariant.h"

#include <glib.h>

struct gap *gaps_join(gap_list *gaps, const struct gap *gap)
{
    ARRAY_FOREACH (known, gaps) {
        if (strcmp(known->reason, gap->reason) != 0 || g_strcmp0(known->unit, gap->unit) != 0)
            continue;
        known->count += gap->count;
        known->rules = known->rules && gap->rules ? known->rules | gap->rules : 0;
        return known;
    }
    return NULL;
}

void verdict_add_gap(struct verdict *verdict, struct gap gap)
{
    INVARIANT(gap.reason && gap.processes.count == 0);
    if (gaps_join(&verdict->gaps, &gap))
        return;
    gap.reason = arena_copy(&verdict->arena, gap.reason);
    gap.remedy = arena_copy(&verdict->arena, gap.remedy);
    ARRAY_PUSH(&verdict->gaps, gap);
}

struct finding *verdict_add_remark(struct verdict *verdict)
{
    struct finding *remark = ARRAY_APPEND(&verdict->remarks);
    *remark = (struct finding){.count = 1};
    return remark;
}

void finding_list_free(finding_list *list)
{
    ARRAY_FOREACH (finding, list)
        finding_clear(finding);
    ARRAY_FREE(list);
}

void verdict_free(struct verdict *verdict)
{
    finding_list_free(&verdict->findings);
    finding_list_free(&verdict->remarks);
    ARRAY_FREE(&verdict->gaps);
    ARRAY_FREE(&verdict->devices);
    arena_free(&verdict->arena);
}
