/* kernel-arg-clobber: a launch that gets another thread's value for an argument that its own thread
 * had just set. It takes a launch of the other thread, earlier or later, to rule out a hand-over.
 */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/wording.h"

#include <xxhash.h>

enum { KEPT_USERS = 256, KEPT_CLOBBERS = 64 };

static const char too_close[] =
    "the calls are within a microsecond of each other, with no lock between them";

struct set {
    struct site site;
    struct stamp stamp;
    uint64_t actor;
    uint64_t value; /* a digest */
    struct clock *lineage;
    bool is_pending;       /* its thread has not launched since */
    bool was_launched;     /* by a thread that knew of it and had no value of its own waiting */
    bool follows_previous; /* in the guaranteed order, the set that it replaced */
};

typedef ARRAY(struct set) set_array;

struct user {
    uint64_t actor;
    set_array sets; /* by argument */
    uint32_t launch_stack;
    bool has_launched;
};

struct clobber {
    struct site own, other, launch;
    uint64_t other_actor;
    uint32_t index;
    uint64_t count;
    const char *doubt;
};

struct sets {
    struct attachment attachment;
    ARRAY(struct user) users;
    size_t last_user;
    ARRAY(size_t) holders;             /* by argument: whose set is in place, counted from 1 */
    ARRAY(struct clobber) unconfirmed; /* the other thread has yet to launch */
};

static void clear_user(struct user *user)
{
    ARRAY_FOREACH (set, &user->sets)
        clock_drop(set->lineage);
    ARRAY_FREE(&user->sets);
}

static void destroy(struct attachment *attachment)
{
    struct sets *sets = (struct sets *)attachment;
    ARRAY_FOREACH (user, &sets->users)
        clear_user(user);
    ARRAY_FREE(&sets->users);
    ARRAY_FREE(&sets->holders);
    ARRAY_FREE(&sets->unconfirmed);
    free(sets);
}

static struct user *user_for(struct rules *rules, struct kernel_object *kernel, struct sets *sets)
{
    uint64_t actor = rules->model.actor->id;
    size_t count = sets->users.count;
    if (count > 0 && sets->users.items[sets->last_user].actor == actor)
        return &sets->users.items[sets->last_user];
    for (size_t i = 0; i < count; i++)
        if (sets->users.items[i].actor == actor)
            return &sets->users.items[sets->last_user = i];
    if (count < KEPT_USERS) {
        ARRAY_PUSH(&sets->users, (struct user){0});
        objects_add_weight(&rules->model.objects, &kernel->object,
                           2 * kernel->arguments.count * sizeof(struct set));
    }
    sets->last_user = count < KEPT_USERS ? count : actor % KEPT_USERS;
    struct user *user = &sets->users.items[sets->last_user];
    clear_user(user);
    *user = (struct user){.actor = actor};
    return user;
}

/* The set whose value the argument holds, or NULL. */
static struct set *set_in_place(const struct sets *sets, size_t index, const struct user **user)
{
    size_t holder = index < sets->holders.count ? sets->holders.items[index] : 0;
    if (holder == 0)
        return NULL;
    *user = &sets->users.items[holder - 1];
    struct set *set = index < (*user)->sets.count ? &(*user)->sets.items[index] : NULL;
    return set && set->stamp.timeline ? set : NULL;
}

static uint64_t digest(const struct argument *argument)
{
    if (argument->bytes)
        return XXH3_64bits(argument->bytes, argument->size);
    /* A null pointer and a pointer to a null handle are the same value. */
    bool is_local = argument->form == TRACE_ARG_NULL && argument->size != sizeof argument->word;
    return is_local ? argument->size : argument->word;
}

static void on_set(struct rules *rules, const struct kernel_object *kernel, struct sets *sets,
                   struct user *user, uint32_t index)
{
    const struct actor *actor = rules->model.actor;
    const struct user *holder;
    const struct set *replaced = set_in_place(sets, index, &holder);
    bool follows = !replaced || (holder == user ? replaced->follows_previous
                                                : actor_knows(actor, replaced->stamp));
    while (user->sets.count <= index)
        ARRAY_PUSH(&user->sets, (struct set){0});
    while (sets->holders.count <= index)
        ARRAY_PUSH(&sets->holders, 0);
    struct set *set = &user->sets.items[index];
    struct clock *lineage = clock_share(actor->lineage);
    clock_drop(set->lineage);
    *set = (struct set){site_of(rules->model.record),
                        actor->stamp,
                        actor->id,
                        digest(&kernel->arguments.items[index]),
                        lineage,
                        true,
                        false,
                        follows};
    sets->holders.items[index] = sets->last_user + 1;
}

static void report(struct rules *rules, const struct kernel_object *kernel,
                   const struct clobber *clobber, uint32_t other_launch_stack)
{
    struct findings *findings = &rules->findings;
    struct finding_key key = {RULE_KERNEL_ARG_CLOBBER,
                              {clobber->own.stack, clobber->other.stack, clobber->launch.stack},
                              0};
    struct finding *finding = findings_add_many(
        findings, key, clobber->doubt ? SEVERITY_WARNING : SEVERITY_ERROR, clobber->count);
    findings_note_encounter(findings, clobber->own, clobber->launch);
    if (!finding)
        return;
    const char *argument = phrase_argument(findings, kernel->code, clobber->index);
    const char *detail =
        phrase_kernel_argument(findings, kernel->name, kernel->code, clobber->index);
    finding_add_call(findings, finding, "set", detail, clobber->own)->nearby_stack =
        findings_stack(findings, clobber->launch.stack);
    finding_add_call(findings, finding, "clobber", phrase(findings, "%s, to another value", detail),
                     clobber->other)
        ->nearby_stack = findings_stack(findings, other_launch_stack);
    finding_add_call(findings, finding, "launch", phrase(findings, "kernel %s", kernel->name),
                     clobber->launch);
    ARRAY_FOREACH (site, &finding->sites)
        site->kernel = finding_text(finding, kernel->name);
    finding_add_object(findings, finding, &kernel->object);
    finding->edge_from = 2;
    finding->edge_to = 1;
    finding->doubts_only_order = clobber->doubt == too_close;
    const char *explanation = "A launch takes the arguments that the kernel object holds at that "
                              "moment, so locking each call on its own does not help.";
    explanation = phrase_with_doubt(findings, explanation, clobber->doubt);
    finding_explain(
        finding,
        phrase(findings, "kernel %s is launched with another thread's %s", kernel->name, argument),
        explanation, fix_own_kernel(findings, &kernel->object, clobber->launch.stack));
}

static const char *doubt_about(const struct rules *rules, const struct set *own,
                               const struct set *other)
{
    const struct model *model = &rules->model;
    if (own->was_launched)
        return "another thread has already launched with the first value, so the threads may be "
               "taking turns at setting and launching on purpose";
    bool set_came_later =
        other->follows_previous || other->site.time_ns > own->site.time_ns + STAMP_MARGIN_NS;
    bool launch_came_later = actor_knows(model->actor, other->stamp) ||
                             model->now > other->site.time_ns + STAMP_MARGIN_NS;
    return set_came_later && launch_came_later ? NULL : too_close;
}

/* Without host hooks, a thread that lives only between the set and the launch may have been
 * created and joined there. Its next launch then settles it. */
static bool may_be_helper(const struct rules *rules, const struct set *own, const struct set *other)
{
    const struct actor *actor = actors_find(&rules->model.actors, other->actor);
    return !rules_see_locks(rules) && (!actor || actor->first_ns > own->site.time_ns);
}

static void defer(struct sets *sets, const struct clobber *clobber)
{
    ARRAY_FOREACH (known, &sets->unconfirmed) {
        if (known->other_actor == clobber->other_actor && known->own.stack == clobber->own.stack &&
            known->other.stack == clobber->other.stack &&
            known->launch.stack == clobber->launch.stack) {
            known->count++;
            return;
        }
    }
    if (sets->unconfirmed.count < KEPT_CLOBBERS)
        ARRAY_PUSH(&sets->unconfirmed, *clobber);
}

static __attribute__((noinline)) void check_argument(struct rules *rules,
                                                     const struct kernel_object *kernel,
                                                     struct sets *sets, const struct set *own,
                                                     size_t index)
{
    const struct user *holder;
    const struct set *other = set_in_place(sets, index, &holder);
    if (!other || other == own || other->value == own->value)
        return;
    if (clock_knows(other->lineage, own->stamp) &&
        clock_knows(rules->model.actor->lineage, other->stamp))
        return;
    struct clobber clobber = {
        own->site,       other->site, site_of(rules->model.record),  other->actor,
        (uint32_t)index, 1,           doubt_about(rules, own, other)};
    if (holder->has_launched && !may_be_helper(rules, own, other))
        report(rules, kernel, &clobber, holder->launch_stack);
    else
        defer(sets, &clobber);
}

static void note_borrowed_sets(const struct actor *actor, struct sets *sets,
                               const struct user *user)
{
    for (size_t index = 0; index < sets->holders.count; index++) {
        const struct user *holder;
        struct set *set = set_in_place(sets, index, &holder);
        const struct set *own = index < user->sets.count ? &user->sets.items[index] : NULL;
        bool has_own = own && own->is_pending && !own->was_launched;
        if (set && set->is_pending && !has_own && actor_knows(actor, set->stamp))
            set->was_launched = true;
    }
}

static void on_launch(struct rules *rules, const struct kernel_object *kernel, struct sets *sets,
                      struct user *user)
{
    user->has_launched = true;
    user->launch_stack = rules->model.record->stack;
    for (size_t i = sets->unconfirmed.count; i-- > 0;) {
        struct clobber *clobber = &sets->unconfirmed.items[i];
        if (clobber->other_actor != user->actor)
            continue;
        report(rules, kernel, clobber, user->launch_stack);
        *clobber = sets->unconfirmed.items[--sets->unconfirmed.count];
    }
    if (sets->users.count > 1)
        note_borrowed_sets(rules->model.actor, sets, user);
    for (size_t index = 0; index < user->sets.count; index++) {
        struct set *own = &user->sets.items[index];
        if (own->is_pending && sets->users.count > 1)
            check_argument(rules, kernel, sets, own, index);
        own->is_pending = false;
    }
}

static void on_kernel_call(struct rules *rules, void *state, struct kernel_object *kernel)
{
    (void)state;
    const struct trace_record *record = rules->model.record;
    if (record->kind != TRACE_SET_ARG && record->kind != TRACE_ENQUEUE)
        return;
    struct attachment **attachment = &kernel->attachments[ATTACHED_TO_ARG_CLOBBER];
    if (!*attachment) {
        *attachment = &NEW(struct sets)->attachment;
        (*attachment)->destroy = destroy;
    }
    struct sets *sets = (struct sets *)*attachment;
    struct user *user = user_for(rules, kernel, sets);
    if (record->kind == TRACE_SET_ARG)
        on_set(rules, kernel, sets, user, record->set_arg.index);
    else
        on_launch(rules, kernel, sets, user);
}

const struct checker kernel_arg_clobber_checker = {
    .on_kernel_call = on_kernel_call,
};
