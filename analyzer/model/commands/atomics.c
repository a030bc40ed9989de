#include "model/commands/atomics.h"

enum { MAX_SIGNALLERS = 64 };

enum role {
    RELEASES = 1,
    ACQUIRES = 2,
    /* It may be waiting for a release that is yet to be enqueued, or that is the host's. */
    AWAITS = 4
};

/* The pending launches of one timeline that may release or acquire through one object. */
struct signaller {
    struct command *oldest, *latest;
    struct memory *root; /* NULL for system SVM */
    unsigned roles;
};

static const char between_launches[] = "two launches may synchronise through release and acquire "
                                       "atomics, whose values clrace cannot see";
static const char by_host[] =
    "the host may have acquired an SVM atomic that a launch released, which clrace cannot see";
static const char awaiting[] =
    "a launch may wait on an atomic that the host or another launch releases later";

static bool is_shared_with_host(const struct memory *root)
{
    return !root || root->shares_atomics;
}

static unsigned roles_of(const struct launch *launch, const struct operand *operand,
                         const struct memory *root)
{
    const struct kernel_summary *summary = kernel_summary(launch->code);
    /* Without the code, only memory that was allocated for it hints at such use. */
    if (summary->obstacle)
        return root && root->kind == MEMORY_SVM_FINE && root->shares_atomics
                   ? RELEASES | ACQUIRES | AWAITS
                   : 0;
    bool stores = operand->uses & KERNEL_WRITES_ATOMICALLY;
    unsigned roles = stores && summary->releases >= KERNEL_SCOPE_DEVICE ? RELEASES : 0;
    if (operand->uses & KERNEL_READS_ATOMICALLY && summary->acquires >= KERNEL_SCOPE_DEVICE)
        roles |= ACQUIRES | (is_shared_with_host(root) || !stores ? AWAITS : 0);
    return roles;
}

static void clear(const struct signaller *signaller)
{
    command_drop(signaller->oldest);
    command_drop(signaller->latest);
    memory_drop(signaller->root);
}

static void forget_ended(struct model *model)
{
    size_t kept = 0;
    ARRAY_FOREACH (signaller, &model->signallers) {
        if (command_has_ended(signaller->latest))
            clear(signaller);
        else
            model->signallers.items[kept++] = *signaller;
    }
    model->signallers.count = kept;
}

static void remember(struct model *model, struct command *command, struct memory *root,
                     unsigned roles)
{
    ARRAY_FOREACH (signaller, &model->signallers) {
        if (signaller->root != root || signaller->roles != roles || !command->is_in_order ||
            signaller->latest->place.timeline != command->place.timeline)
            continue;
        command_drop(signaller->latest);
        signaller->latest = command_share(command);
        return;
    }
    if (model->signallers.count == MAX_SIGNALLERS) {
        model_go_blind(model, model->now, between_launches);
        return;
    }
    ARRAY_PUSH(&model->signallers,
               (struct signaller){command_share(command), command_share(command),
                                  memory_share(root), roles});
}

static bool has_partner(const struct model *model, const struct command *command,
                        const struct memory *root, unsigned roles, struct viewpoint viewpoint)
{
    unsigned wanted = (roles & RELEASES ? ACQUIRES : 0) | (roles & ACQUIRES ? RELEASES : 0);
    ARRAY_FOREACH (other, &model->signallers)
        if (other->root == root && other->roles & wanted && other->latest != command &&
            !command_is_known(other->latest, viewpoint))
            return true;
    return false;
}

static void take_launch(struct model *model, struct command *command, const struct work *work,
                        struct order *order, struct viewpoint viewpoint)
{
    ARRAY_FOREACH (operand, &work->operands) {
        struct memory *root = operand->memory ? operand->memory->root : NULL;
        unsigned roles = roles_of(work->launch, operand, root);
        if (!roles)
            continue;
        if (has_partner(model, command, root, roles, viewpoint))
            order_doubt(order, model->now, between_launches);
        command->may_await_atomic |= (roles & AWAITS) != 0;
        if (roles & RELEASES && is_shared_with_host(root)) {
            command->may_release_to_host = true;
            clock_join(&model->released_to_host, order->guaranteed);
            clock_raise(&model->released_to_host, viewpoint.own);
        }
        remember(model, command, root, roles);
    }
}

void atomics_follow(struct model *model, struct command *command, const struct work *work,
                    struct order *order, struct viewpoint viewpoint)
{
    forget_ended(model);
    ARRAY_FOREACH (signaller, &model->signallers)
        command->may_await_atomic |=
            signaller->roles & AWAITS && command_is_known(signaller->oldest, viewpoint);
    if (work->launch && work->launch->may_signal)
        take_launch(model, command, work, order, viewpoint);
    if (command->may_await_atomic)
        order_doubt(order, model->now, awaiting);
}

const char *atomics_doubt(const struct model *model, const struct command *earlier)
{
    struct order released = {.guaranteed = model->released_to_host};
    if (earlier->may_release_to_host ||
        (released.guaranteed && command_is_known(earlier, (struct viewpoint){&released, {0}})))
        return by_host;
    return earlier->may_await_atomic ? awaiting : NULL;
}

bool atomics_is_doubt(const char *doubt)
{
    return doubt == between_launches || doubt == by_host || doubt == awaiting;
}

void atomics_free(struct model *model)
{
    ARRAY_FOREACH (signaller, &model->signallers)
        clear(signaller);
    ARRAY_FREE(&model->signallers);
    clock_drop(model->released_to_host);
}
