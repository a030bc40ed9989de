#include "report/html/entries.h"

#include "report/core/summary.h"
#include "report/suppress/baseline.h"

/* What a fix supplies, so that the page can draw its absence: see FAULTS in page/calls.js. Fixes
 * that order two sites need no word, as the finding has their edge. */
static const char *const lacks[FIX_KIND_COUNT] = {[FIX_ADVICE] = "removal",
                                                  [FIX_WAIT] = "wait",
                                                  [FIX_WAIT_OR_BLOCK] = "wait",
                                                  [FIX_WAIT_OR_MAP] = "wait",
                                                  [FIX_WAIT_AND_MAP] = "wait",
                                                  [FIX_WAIT_ONCE_SET] = "wait",
                                                  [FIX_WAIT_OR_FILL_FIRST] = "wait",
                                                  [FIX_WAIT_FOR_RESULT] = "finish",
                                                  [FIX_FINISH_BEFORE_EXIT] = "finish",
                                                  [FIX_FLUSH] = "flush",
                                                  [FIX_UNMAP] = "unmap",
                                                  [FIX_UNMAP_OR_SPLIT] = "unmap",
                                                  [FIX_SET_BEFORE_RELEASE] = "set",
                                                  [FIX_SET_BEFORE_WAIT] = "set",
                                                  [FIX_SET_BEFORE_OTHER_RELEASE] = "set",
                                                  [FIX_GATE_APART] = "set",
                                                  [FIX_SIGNAL_SEMAPHORE] = "signal",
                                                  [FIX_RELEASE_LATER] = "life",
                                                  [FIX_FREE_LATER] = "life",
                                                  [FIX_DO_NOT_BLOCK] = "removal",
                                                  [FIX_LEAVE_CALLBACK] = "removal",
                                                  [FIX_DROP_RELEASE] = "removal"};

static void add_entries(page_entries *entries, finding_list *list, const json_t *values,
                        bool are_notes)
{
    for (size_t i = 0; i < list->count; i++)
        ARRAY_PUSH(entries,
                   (struct page_entry){&list->items[i], json_array_get(values, i), are_notes});
}

page_entries entries_of(struct report *report, const json_t *data)
{
    page_entries entries = {0};
    add_entries(&entries, &report->findings, json_object_get(data, "findings"), false);
    add_entries(&entries, &report->withdrawn, json_object_get(data, "withdrawn"), false);
    add_entries(&entries, &report->remarks, json_object_get(data, "notes"), true);
    return entries;
}

static void describe_sites(const struct finding *finding, json_t *sites)
{
    for (size_t i = 0; i < finding->sites.count; i++)
        json_object_update_new(json_array_get(sites, i),
                               json_pack("{so so}", "place",
                                         json_from_text(summary_place(finding, i)), "helper_depth",
                                         json_from_unsigned(finding_helper_depth(finding, i))));
}

static json_t *describe_order(const struct forced_order *order)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < order->count; i++)
        json_array_append_new(steps, json_from_unsigned(order->sites[i]));
    return steps;
}

/* The sentences are made here so that they read as in the other formats. */
void entry_describe(const struct report *report, const struct page_entry *entry)
{
    const struct finding *finding = entry->finding;
    bool can_be_suppressed = !entry->is_note && finding->proof.outcome != PROOF_ORDERED;
    json_object_update_new(
        entry->value,
        json_pack("{so so s{so so} ss* ss* so*}", "explanation",
                  json_from_text(summary_explanation(report, finding)), "created",
                  json_from_text(summary_origins(finding)), "missing_edge", "from",
                  json_from_unsigned(finding->edge_from), "to",
                  json_from_unsigned(finding->edge_to), "lack", lacks[finding->fix.kind], "deed",
                  finding->fix.second.noun, "suppression",
                  can_be_suppressed ? json_from_text(baseline_line_of_finding(finding)) : NULL));
    describe_sites(finding, json_object_get(entry->value, "sites"));
    if (finding->proof.schedule && finding->forced.count)
        json_object_set_new(json_object_get(entry->value, "proof"), "order",
                            describe_order(&finding->forced));
}
