#include "report/core/advice.h"

#include "base/invariant.h"

#include <glib.h>

/* See append_part for the names in braces. */
static const char *const sentences[FIX_KIND_COUNT] = {
    [FIX_ADVICE] = "{subject}",
    [FIX_ORDER_QUEUES] = "take an event from {first}, flush {queue}, and put the event in the wait "
                         "list of {second}{or apart}.",
    [FIX_ORDER_IN_QUEUE] = "take an event from {first} and put it in the wait list of {second}, or "
                           "call clEnqueueBarrierWithWaitList with an empty list between them.",
    [FIX_ORDER_CONTEXTS] = "call clFinish on {queue} after {first} and before {second}, since "
                           "events do not cross contexts; or give each its own memory.",
    [FIX_ORDER_RECORDED] =
        "take a sync point from the command recorded at {first place} and put it "
        "in the wait list of the one recorded at {second place}.",
    [FIX_WAIT] = "take an event from {first} and wait for it before {second}.",
    [FIX_WAIT_OR_BLOCK] =
        "take an event from {first} and wait for it before {second}, or make that call blocking.",
    [FIX_WAIT_OR_MAP] = "take an event from {first} and wait for it before {second}; to change it, "
                        "use clEnqueueMapBuffer.",
    [FIX_WAIT_ONCE_SET] = "take an event from {first} and wait for it before {second}, but only "
                          "after setting any user event that holds it back.",
    [FIX_WAIT_OR_FILL_FIRST] =
        "fill the memory before the enqueue; or take an event from {first} and wait for it before "
        "{second}, but only after setting any user event that holds it back.",
    [FIX_WAIT_FOR_RESULT] = "make {first} blocking, or wait for its event or call clFinish on "
                            "{queue} before using the result.",
    [FIX_WAIT_BEFORE_FREE] =
        "wait for {first} before the free at {second place}, or use {subject}.",
    [FIX_FLUSH] = "call clFlush on {queue} after {first}.",
    [FIX_UNMAP] = "unmap the pointer from {first} before {second}, and make that wait for the "
                  "unmap's event if it is not on the same in-order queue.",
    [FIX_UNMAP_OR_SPLIT] =
        "unmap the pointer from {first} before {second}, or map and use disjoint sub-buffers.",
    [FIX_SET_BEFORE_RELEASE] = "call clSetUserEventStatus on the event from {first place} before "
                               "releasing it at {second place}.",
    [FIX_SET_BEFORE_WAIT] = "call clSetUserEventStatus on the event from {first place} before the "
                            "wait at {second place}, or from a thread that does not wait.",
    [FIX_SIGNAL_SEMAPHORE] =
        "enqueue a signal for each wait on the semaphore, ahead of any command that needs it.",
    [FIX_DO_NOT_BLOCK] = "make the call at {first place} non-blocking, flush its queue, and wait "
                         "for it outside the callback.",
    [FIX_LEAVE_CALLBACK] =
        "have the callback wake another thread, and make the call at {first place} there.",
    [FIX_OWN_KERNEL] =
        "give each thread its own kernel object (repeat the call at {first place}, or use "
        "clCloneKernel), or hold one mutex from the first set until {second} returns.",
    [FIX_CLONE_EARLY] = "clone the kernel before the other thread starts, or hold one mutex around "
                        "every call on it.",
    [FIX_OWN_COMMAND_BUFFER] =
        "give each thread its own command buffer, or hold one mutex from the "
        "update until the enqueue returns.",
    [FIX_RELEASE_LATER] = "move the release at {first place} after the use at {second place}, or "
                          "retain the {subject} before it.",
    [FIX_FREE_LATER] =
        "move the free at {first place} after the use at {second place}, and wait for that first.",
    [FIX_DROP_RELEASE] =
        "remove the release at {first place}, or retain the {subject} for its owner.",
};

static void append_place(GString *text, const struct stack *stack, size_t helper_depth)
{
    char *place = stack_short_name_beyond(stack, helper_depth);
    g_string_append(text, place);
    free(place);
}

static void append_call(GString *text, const struct fix_call *call)
{
    if (!call->stack) {
        g_string_append(text, call->noun);
        return;
    }
    g_string_append_printf(text, "the %s at ", call->noun);
    append_place(text, call->stack, 0);
}

static bool orders_a_site_with_itself(const struct fix *fix)
{
    return fix->kind >= FIX_ORDER_QUEUES && fix->kind <= FIX_ORDER_CONTEXTS &&
           fix->first.stack == fix->second.stack;
}

static void append_part(GString *text, const struct fix *fix, const char *name)
{
    if (g_str_equal(name, "first")) {
        append_call(text, &fix->first);
    } else if (g_str_equal(name, "second") && orders_a_site_with_itself(fix)) {
        g_string_append_printf(text, "the next %s there", fix->second.noun);
    } else if (g_str_equal(name, "second")) {
        append_call(text, &fix->second);
    } else if (g_str_equal(name, "first place")) {
        append_place(text, fix->first.stack, 0);
    } else if (g_str_equal(name, "second place")) {
        append_place(text, fix->second.stack, 0);
    } else if (g_str_equal(name, "queue")) {
        g_string_append(text, fix->first.queue);
    } else if (g_str_equal(name, "subject")) {
        g_string_append(text, fix->subject);
    } else {
        INVARIANT(g_str_equal(name, "or apart"));
        g_string_append(text,
                        orders_a_site_with_itself(fix) ? "; or give each its own memory" : "");
    }
}

static void append_fix(GString *text, const struct fix *fix)
{
    INVARIANT(sentences[fix->kind]);
    char **pieces = g_strsplit_set(sentences[fix->kind], "{}", -1);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2)
            append_part(text, fix, pieces[i]);
        else
            g_string_append(text, pieces[i]);
    }
    g_strfreev(pieces);
    if (fix->is_lucky)
        g_string_append(text, " Or hand over with a mutex or a join after the wait. If atomics "
                              "already do that, mark them with clrace/annotate.h.");
}

/* A fix names each call alone, so two that go through one helper would read alike. */
static void append_callers(GString *text, const struct finding *finding)
{
    const struct stack *from = finding->sites.items[finding->edge_from].stack;
    const struct stack *to = finding->sites.items[finding->edge_to].stack;
    size_t depth = stack_shared_depth(from, to);
    if (depth == 0)
        return;
    append_place(g_string_append(text, " The first call comes from "), from, depth);
    append_place(g_string_append(text, ", the second from "), to, depth);
    g_string_append_c(text, '.');
}

char *advice_for(const struct finding *finding)
{
    if (finding->fix.kind == FIX_NONE)
        return NULL;
    GString *text = g_string_new(NULL);
    append_fix(text, &finding->fix);
    if (finding->return_fix.kind != FIX_NONE) {
        g_string_append_printf(text, " They also race the other way round, so for the next %s ",
                               finding->return_fix.second.noun);
        append_fix(text, &finding->return_fix);
    }
    append_callers(text, finding);
    return g_string_free(text, FALSE);
}
