/* kernel-arg-race. Sets change the kernel object as a whole; launches and clones read it. */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/wording.h"

enum { KEPT_READERS = 64 };

struct use {
    struct site site;
    uint64_t return_ns;
    struct stamp stamp; /* nowhere if there was no such use */
    enum trace_kind kind;
    uint32_t index;
    uint32_t next_launch_stack;
    bool overlapped;
};

struct uses {
    struct attachment attachment;
    struct use change;
    ARRAY(struct use) reads; /* since the change, the latest of each thread */
};

static void destroy(struct attachment *attachment)
{
    ARRAY_FREE(&((struct uses *)attachment)->reads);
    free(attachment);
}

static bool changes(enum trace_kind kind)
{
    return kind == TRACE_SET_ARG || kind == TRACE_SET_EXEC_INFO;
}

static bool calls_overlap(const struct use *earlier, const struct use *later)
{
    if (earlier->site.thread == later->site.thread)
        return false;
    /* The layer's flag says that some call was open. Beside a change, any call is a conflict. */
    bool was_open = earlier->return_ns > later->site.time_ns;
    bool is_near = was_open || later->site.time_ns - earlier->return_ns < STAMP_MARGIN_NS;
    if ((later->overlapped && (changes(later->kind) || was_open)) ||
        (earlier->overlapped && changes(earlier->kind) && is_near))
        return true;
    return earlier->return_ns != TRACE_NEVER &&
           earlier->return_ns > later->site.time_ns + STAMP_MARGIN_NS &&
           later->return_ns > earlier->site.time_ns + STAMP_MARGIN_NS;
}

static void note_call(struct use *use, const struct model *model)
{
    const struct trace_record *record = model->record;
    *use = (struct use){.site = site_of(record),
                        .return_ns = record->return_ns,
                        .stamp = model->actor->stamp,
                        .kind = record->kind,
                        .index = record->kind == TRACE_SET_ARG ? record->set_arg.index : 0,
                        .overlapped = record->overlapped};
}

static void add_use(struct findings *findings, struct finding *finding,
                    const struct kernel_object *kernel, const struct use *use)
{
    const char *detail = phrase(findings, "%s, kernel %s", use->site.function, kernel->name);
    if (use->kind == TRACE_SET_ARG)
        detail = phrase_kernel_argument(findings, kernel->name, kernel->code, use->index);
    const char *role = changes(use->kind) ? "set" : use->kind == TRACE_CREATE ? "clone" : "launch";
    struct finding_site *site = finding_add_call(findings, finding, role, detail, use->site);
    site->kernel = finding_text(finding, kernel->name);
    site->nearby_stack = findings_stack(findings, use->next_launch_stack);
    if (use->kind == TRACE_SET_ARG && !use->next_launch_stack)
        findings_await_launch(findings, finding);
}

/* A blank finding to describe, if the two calls race and that is news. */
static struct finding *judge(struct rules *rules, const struct use *earlier,
                             const struct use *later)
{
    if (!earlier->stamp.timeline || actor_knows(rules->model.actor, earlier->stamp))
        return NULL;
    bool overlap = calls_overlap(earlier, later);
    if (!overlap && !rules_see_locks(rules))
        return NULL;
    struct finding_key key =
        finding_key_of_pair(RULE_KERNEL_ARG_RACE, earlier->site.stack, later->site.stack);
    struct finding *finding = findings_add(
        &rules->findings, key, overlap ? SEVERITY_ERROR : SEVERITY_WARNING, later->site.time_ns);
    findings_note_encounter(&rules->findings, earlier->site, later->site);
    return finding;
}

static __attribute__((noinline)) void check(struct rules *rules, const struct kernel_object *kernel,
                                            const struct use *earlier)
{
    struct findings *findings = &rules->findings;
    struct use current, *later = &current;
    note_call(later, &rules->model);
    struct finding *finding = judge(rules, earlier, later);
    if (!finding)
        return;
    bool overlap = finding->severity == SEVERITY_ERROR;
    add_use(findings, finding, kernel, earlier);
    add_use(findings, finding, kernel, later);
    finding_add_object(findings, finding, &kernel->object);
    finding->edge_to = 1;
    finding->doubts_only_order = finding->severity == SEVERITY_WARNING;
    bool has_clone = earlier->kind == TRACE_CREATE || later->kind == TRACE_CREATE;
    finding_explain(finding,
                    phrase(findings, "two threads use kernel %s %s, and one changes it",
                           kernel->name,
                           overlap ? "at the same time" : "with nothing to order them"),
                    phrase(findings, "A cl_kernel is not thread-safe. %s",
                           overlap ? "These calls overlapped." : timing_explanation),
                    has_clone ? (struct fix){.kind = FIX_CLONE_EARLY}
                              : fix_own_kernel(findings, &kernel->object, 0));
}

/* Where the latest read on a timeline is kept. */
static struct use *place_for_read(struct uses *uses, const struct timeline *timeline)
{
    struct use *oldest = uses->reads.items;
    ARRAY_FOREACH (known, &uses->reads) {
        if (known->stamp.timeline == timeline)
            return known;
        if (known->site.time_ns < oldest->site.time_ns)
            oldest = known;
    }
    if (uses->reads.count == KEPT_READERS)
        return oldest;
    return ARRAY_APPEND(&uses->reads);
}

static void on_kernel_call(struct rules *rules, void *state, struct kernel_object *kernel)
{
    (void)state;
    struct attachment **attachment = &kernel->attachments[ATTACHED_TO_ARG_RACE];
    if (!*attachment) {
        *attachment = &NEW(struct uses)->attachment;
        (*attachment)->destroy = destroy;
    }
    struct uses *uses = (struct uses *)*attachment;
    const struct trace_record *record = rules->model.record;
    const struct timeline *own = rules->model.actor->stamp.timeline;
    if (uses->change.stamp.timeline != own)
        check(rules, kernel, &uses->change);
    if (changes(record->kind)) {
        ARRAY_FOREACH (read, &uses->reads)
            if (read->stamp.timeline != own)
                check(rules, kernel, read);
        uses->reads.count = 0;
        note_call(&uses->change, &rules->model);
        return;
    }
    if (record->kind == TRACE_ENQUEUE && uses->change.site.thread == record->thread &&
        !uses->change.next_launch_stack)
        uses->change.next_launch_stack = record->stack;
    note_call(place_for_read(uses, own), &rules->model);
}

/* The arguments of a command buffer's launches are no safer than a kernel's. */
static void on_batch_changed(struct rules *rules, void *state, const struct batch_change *earlier)
{
    (void)state;
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    struct finding *finding =
        judge(rules,
              &(struct use){
                  .site = earlier->site, .return_ns = earlier->return_ns, .stamp = earlier->stamp},
              &(struct use){.site = site_of(record), .return_ns = record->return_ns});
    if (!finding)
        return;
    finding_add_call(findings, finding, "change", earlier->site.function, earlier->site);
    finding_add_call(findings, finding, "change", record->function, site_of(record));
    finding_add_object(findings, finding, earlier->batch);
    finding->edge_to = 1;
    finding->doubts_only_order = finding->severity == SEVERITY_WARNING;
    finding_explain(finding,
                    phrase(findings, "two threads change %s with nothing to order them",
                           phrase_object(findings, earlier->batch)),
                    phrase(findings,
                           "Finalising and updating a command buffer are not thread-safe. %s",
                           finding->severity == SEVERITY_ERROR ? "These calls overlapped."
                                                               : timing_explanation),
                    (struct fix){.kind = FIX_OWN_COMMAND_BUFFER});
}

const struct checker kernel_arg_race_checker = {
    .on_kernel_call = on_kernel_call,
    .on_batch_changed = on_batch_changed,
};
