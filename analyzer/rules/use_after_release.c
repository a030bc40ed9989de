/* use-after-release: handles after their last release, and SVM or USM freed under a command. */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/wording.h"

static const char *doubt_about_release(const struct model *model, const struct object *object)
{
    if (object->released.time_ns <= model->unmodelled_ns)
        return "an extension call that clrace does not model may have made a new object there";
    if (model->now - object->released.time_ns < STAMP_MARGIN_NS &&
        object->released.thread != model->record->thread &&
        !actor_knows(model->actor, object->releaser))
        return "the two calls are within a microsecond, so the use may have come first";
    return NULL;
}

static struct finding *add(struct rules *rules, const struct object *object, struct site use,
                           const char *doubt)
{
    struct findings *findings = &rules->findings;
    struct finding_key key = {RULE_USE_AFTER_RELEASE, {object->released.stack, use.stack}, 0};
    /* The commands that were pending at a free count as one. */
    uint64_t occasion =
        use.time_ns > object->released.time_ns ? use.time_ns : object->released.time_ns;
    struct finding *finding =
        findings_add(findings, key, doubt ? SEVERITY_WARNING : SEVERITY_ERROR, occasion);
    if (finding)
        finding_add_object(findings, finding, object);
    return finding;
}

static void add_release(struct findings *findings, struct finding *finding,
                        const struct object *object)
{
    finding_add_call(
        findings, finding, object->type == TRACE_OBJECT_ALLOCATION ? "free" : "release",
        phrase(findings, "%s, %s", object->released.function, phrase_object(findings, object)),
        object->released);
}

static struct fix late_release_fix(struct findings *findings, const struct object *object,
                                   uint32_t use)
{
    return (struct fix){.kind = object->type == TRACE_OBJECT_ALLOCATION ? FIX_FREE_LATER
                                                                        : FIX_RELEASE_LATER,
                        .first = fix_call_at(findings, object->released.stack),
                        .second = fix_call_at(findings, use),
                        .subject = noun_for_object(object)};
}

static void on_stale_handle(struct rules *rules, void *state, const struct object *object)
{
    (void)state;
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    const char *doubt = doubt_about_release(&rules->model, object);
    struct finding *finding = add(rules, object, site_of(record), doubt);
    if (!finding)
        return;
    add_release(findings, finding, object);
    finding_add_call(findings, finding, "use", record->function, site_of(record));
    if (record->kind == TRACE_SET_ARG)
        findings_await_launch(findings, finding);
    const char *name = phrase_object(findings, object);
    const char *explanation = phrase_with_doubt(
        findings,
        "The driver may already have destroyed the object, or put another at its address.", doubt);
    if (record->kind == TRACE_RELEASE)
        finding_explain(finding, phrase(findings, "%s is released once too often", name),
                        explanation,
                        (struct fix){.kind = FIX_DROP_RELEASE,
                                     .first = fix_call_at(findings, record->stack),
                                     .subject = noun_for_object(object)});
    else
        finding_explain(finding, phrase(findings, "%s is used after its last release", name),
                        explanation, late_release_fix(findings, object, record->stack));
}

static void on_stale_argument(struct rules *rules, void *state,
                              const struct stale_argument *argument)
{
    (void)state;
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    const struct launch *launch = argument->launch;
    const struct object *object = &launch->memories[argument->index]->object;
    const char *doubt = doubt_about_release(&rules->model, object);
    struct finding *finding = add(rules, object, site_of(record), doubt);
    if (!finding)
        return;
    add_release(findings, finding, object);
    const char *detail =
        phrase_kernel_argument(findings, launch->name, launch->code, argument->index);
    finding_add_call(findings, finding, "launch", detail, site_of(record))->kernel =
        finding_text(finding, launch->name);
    finding_explain(
        finding,
        phrase(findings, "a kernel is launched with %s after its last release",
               phrase_object(findings, object)),
        phrase_with_doubt(findings,
                          "A kernel does not retain its arguments; only an enqueued launch does.",
                          doubt),
        late_release_fix(findings, object, record->stack));
}

struct free_check {
    struct rules *rules;
    const struct memory *allocation;
    const struct order *order;
    const struct command *command; /* the enqueued free, or NULL for the host's */
};

static struct fix fix_for_pending(const struct free_check *check, const struct command *pending,
                                  struct site site, struct excuse excuse)
{
    struct findings *findings = &check->rules->findings;
    if (check->command)
        return fix_ordering(findings, pending, check->command, excuse);
    bool is_svm = check->allocation->kind <= MEMORY_SVM_FINE;
    return (struct fix){.kind = FIX_WAIT_BEFORE_FREE,
                        .first = fix_call_of(findings, pending),
                        .second = fix_call_at(findings, site.stack),
                        .subject =
                            is_svm ? "clEnqueueSVMFree behind it" : "clMemBlockingFreeINTEL"};
}

static bool visit_pending(void *context, const struct touch *earlier)
{
    const struct free_check *check = context;
    struct rules *rules = check->rules;
    struct findings *findings = &rules->findings;
    const struct object *object = &check->allocation->object;
    struct excuse excuse = excuse_for(&rules->model, earlier->command, check->order);
    if (excuse.is_timing ? !rules_see_locks(rules) : command_has_ended(earlier->command))
        return false;
    struct site site = check->command ? check->command->site : object->released;
    struct finding_key key = {
        RULE_USE_AFTER_RELEASE, {site.stack, earlier->command->site.stack}, 0};
    /* Where in the allocation a kernel works does not matter; whether it does at all may. */
    const char *doubt = excuse.doubt                       ? excuse.doubt
                        : earlier->argument == NO_ARGUMENT ? earlier->doubt
                                                           : NULL;
    struct finding *finding = findings_add(
        findings, key, excuse.is_timing || doubt ? SEVERITY_WARNING : SEVERITY_ERROR, site.time_ns);
    if (!finding)
        return true;
    finding_add_touch(findings, finding, earlier);
    if (check->command)
        finding_add_command(findings, finding, "free", check->command, NULL);
    else
        add_release(findings, finding, object);
    finding->edge_to = 1;
    const char *explanation = excuse.is_timing ? timing_explanation
                                               : "Nothing retains SVM or USM, and a free does not "
                                                 "wait for the commands that use it.";
    finding_explain(finding,
                    phrase(findings, "%s can be freed under a pending command",
                           phrase_object(findings, object)),
                    phrase_with_doubt(findings, explanation, doubt),
                    fix_for_pending(check, earlier->command, site, excuse));
    return true;
}

static void check_free(struct free_check check, struct memory *allocation,
                       struct viewpoint viewpoint)
{
    struct touch all = {
        .memory = allocation, .region = memory_whole(allocation), .use = KERNEL_WRITES};
    struct history_search search = {&all,          0,      UINT64_MAX,   viewpoint,
                                    visit_pending, &check, HISTORY_RANGE};
    history_search(&check.rules->history, &search);
    mappings_search(&search);
}

/* A held command is not in the history yet, and it may never start. */
static void check_held(struct free_check *check, const struct event *event)
{
    touch_array touches = {0};
    ARRAY_FOREACH (operand, &event->work.operands)
        if (operand->memory && operand->memory->root == check->allocation)
            touches_add(&touches, event->command, operand);
    if (touches.count > 0)
        visit_pending(check, touches.items);
    ARRAY_FREE(&touches);
}

static void on_freed(struct rules *rules, void *state, struct memory *allocation)
{
    (void)state;
    const struct actor *actor = rules->model.actor;
    struct free_check check = {rules, allocation, &actor->order, NULL};
    check_free(check, allocation, actor_viewpoint(actor));
    ARRAY_FOREACH (use, &allocation->last_uses)
        if (!use->event->is_resolved && !use->event->has_failed)
            check_held(&check, use->event);
}

static void report_freed(struct rules *rules, const struct command *command,
                         const struct operand *operand)
{
    struct findings *findings = &rules->findings;
    const struct object *object = &operand->memory->root->object;
    const char *doubt = doubt_about_release(&rules->model, object);
    if (!doubt && operand->argument == NO_ARGUMENT)
        doubt = operand->doubt;
    struct finding *finding = add(rules, object, command->site, doubt);
    if (!finding)
        return;
    add_release(findings, finding, object);
    finding_add_command(findings, finding, "use", command,
                        phrase_operation(findings, command, operand->argument));
    finding_explain(
        finding,
        phrase(findings, "a command can use %s after it is freed", phrase_object(findings, object)),
        phrase_with_doubt(findings, "Nothing retains SVM or USM for a command.", doubt),
        late_release_fix(findings, object, command->site.stack));
}

static __attribute__((noinline)) void check_command(struct rules *rules, const struct event *event)
{
    ARRAY_FOREACH (operand, &event->work.operands) {
        struct memory *root = operand->memory ? operand->memory->root : NULL;
        if (!root || !memory_is_allocation(root) || !operand->uses)
            continue;
        if (root->is_freed)
            report_freed(rules, event->command, operand);
        else if (event->command->kind == TRACE_FREE)
            check_free((struct free_check){rules, root, &event->order, event->command}, root,
                       event_viewpoint(event));
    }
}

static void on_started(struct rules *rules, void *state, const struct event *event)
{
    (void)state;
    if (rules->model.objects.counts[TRACE_OBJECT_ALLOCATION] > 0)
        check_command(rules, event);
}

const struct checker use_after_release_checker = {
    .on_started = on_started,
    .on_stale_handle = on_stale_handle,
    .on_stale_argument = on_stale_argument,
    .on_freed = on_freed,
};
