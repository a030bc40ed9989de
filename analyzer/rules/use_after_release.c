/* use-after-release: handles after their last release, and SVM or USM freed under a command. */
#include "rules/rules.h"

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

static struct verdict_finding *add(struct rules *rules, const struct object *object,
                                   struct site use, const char *doubt)
{
    struct findings *findings = &rules->findings;
    struct finding_key key = {RULE_USE_AFTER_RELEASE, {object->released.stack, use.stack}, 0};
    /* The commands that were pending at a free count as one. */
    uint64_t occasion =
        use.time_ns > object->released.time_ns ? use.time_ns : object->released.time_ns;
    struct verdict_finding *finding =
        findings_add(findings, key, doubt ? SEVERITY_WARNING : SEVERITY_ERROR, occasion);
    if (finding)
        finding_add_object(findings, finding, object);
    return finding;
}

static void add_release(struct findings *findings, struct verdict_finding *finding,
                        const struct object *object)
{
    finding_add_site(
        finding, object->type == TRACE_OBJECT_ALLOCATION ? "free" : "release",
        phrase(findings, "%s, %s", object->released.function, phrase_object(findings, object)),
        object->released);
}

static const char *late_release_fix(struct findings *findings, const struct object *object,
                                    uint32_t use)
{
    const char *release = phrase_place(findings, object->released.stack);
    if (object->type == TRACE_OBJECT_ALLOCATION)
        return phrase(findings, "move the free at %s after the use at %s, and wait for that first.",
                      release, phrase_place(findings, use));
    return phrase(findings,
                  "move the release at %s after the use at %s, or retain the %s before it.",
                  release, phrase_place(findings, use), noun_for_object(object));
}

void use_after_release_on_handle(struct rules *rules, const struct object *object)
{
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    const char *doubt = doubt_about_release(&rules->model, object);
    struct verdict_finding *finding = add(rules, object, site_of(record), doubt);
    if (!finding)
        return;
    add_release(findings, finding, object);
    finding_add_site(finding, "use", record->function, site_of(record));
    if (record->kind == TRACE_SET_ARG)
        findings_await_launch(findings, finding);
    const char *name = phrase_object(findings, object);
    const char *explanation = phrase_with_doubt(
        findings,
        "The driver may already have destroyed the object, or put another at its address.", doubt);
    if (record->kind == TRACE_RELEASE)
        finding_explain(
            finding, phrase(findings, "%s is released once too often", name), explanation,
            phrase(findings, "remove the release at %s, or retain the %s for its owner.",
                   phrase_place(findings, record->stack), noun_for_object(object)));
    else
        finding_explain(finding, phrase(findings, "%s is used after its last release", name),
                        explanation, late_release_fix(findings, object, record->stack));
}

void use_after_release_on_argument(struct rules *rules, const struct stale_argument *argument)
{
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    const struct launch *launch = argument->launch;
    const struct object *object = &launch->memories[argument->index]->object;
    const char *doubt = doubt_about_release(&rules->model, object);
    struct verdict_finding *finding = add(rules, object, site_of(record), doubt);
    if (!finding)
        return;
    add_release(findings, finding, object);
    const char *detail =
        phrase_kernel_argument(findings, launch->name, launch->code, argument->index);
    finding_add_site(finding, "launch", detail, site_of(record))->kernel =
        alloc_string(launch->name);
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
    struct verdict_finding *finding = findings_add(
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
    finding_explain(
        finding,
        phrase(findings, "%s can be freed under a pending command",
               phrase_object(findings, object)),
        phrase_with_doubt(findings, explanation, doubt),
        check->command
            ? phrase_ordering_fix(findings, earlier->command, check->command, excuse)
            : phrase(findings, "wait for %s before the free at %s, or use %s.",
                     phrase_command(findings, earlier->command), phrase_place(findings, site.stack),
                     check->allocation->kind <= MEMORY_SVM_FINE ? "clEnqueueSVMFree behind it"
                                                                : "clMemBlockingFreeINTEL"));
    return true;
}

static void check_free(struct free_check check, struct memory *allocation,
                       struct viewpoint viewpoint)
{
    struct touch all = {
        .memory = allocation, .region = memory_whole(allocation), .use = KERNEL_WRITES};
    struct history_search search = {&all, 0, UINT64_MAX, viewpoint, visit_pending, &check};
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

void use_after_release_on_free(struct rules *rules, struct memory *allocation)
{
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
    struct verdict_finding *finding = add(rules, object, command->site, doubt);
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

void use_after_release_on_start(struct rules *rules, const struct event *event)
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
