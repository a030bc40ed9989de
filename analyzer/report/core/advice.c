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
    [FIX_MEET] = "{first} already blocks, so have the two threads meet after it and before "
                 "{second}: at a barrier, a condition variable or a join.",
    [FIX_FINISH_AND_MEET] =
        "call clFinish on {queue} after {first}, and then have the two threads meet before "
        "{second}, since events do not cross contexts; or give each its own memory.",
    [FIX_WAIT] = "take an event from {first} and wait for it before {second}.",
    [FIX_WAIT_OR_BLOCK] =
        "take an event from {first} and wait for it before {second}, or make that call blocking.",
    [FIX_WAIT_OR_MAP] = "take an event from {first} and wait for it before {second}; to change it, "
                        "use clEnqueueMapBuffer.",
    [FIX_WAIT_AND_MAP] = "map the object with a blocking call after {first}, before {second}.",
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
    [FIX_SET_BEFORE_OTHER_RELEASE] = "call clSetUserEventStatus on the event from {first place} "
                                     "before the release at {second place}.",
    [FIX_GATE_APART] =
        "give {first} a queue of its own, or set its user event before the wait at {second place}.",
    [FIX_FINISH_BEFORE_EXIT] = "call clFinish on {queue} after {first}, before the program ends.",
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

/* For calls that a library makes, whose events and wait lists the user cannot reach. */
static const char *const outside_sentences[FIX_KIND_COUNT] = {
    [FIX_ORDER_QUEUES] = "finish {queue} after {first} and before {second}. To keep the host "
                         "running, enqueue a marker on {queue} there instead, flush, and enqueue a "
                         "barrier on {second queue} that waits for the marker.",
    [FIX_ORDER_IN_QUEUE] = "enqueue a barrier on {queue} after {first} and before {second}, or "
                           "make that queue in-order.",
    [FIX_WAIT] = "finish {queue} after {first} and before {second}.",
    [FIX_WAIT_OR_BLOCK] = "finish {queue} after {first} and before {second}.",
    [FIX_WAIT_OR_MAP] =
        "finish {queue} after {first} and before {second}; to change it, map the buffer.",
    [FIX_WAIT_ONCE_SET] = "finish {queue} after {first} and before {second}, but only after "
                          "setting any user event that holds it back.",
    [FIX_WAIT_OR_FILL_FIRST] = "fill the memory before {first}; or finish {queue} before {second}, "
                               "but only after setting any user event that holds it back.",
    [FIX_WAIT_FOR_RESULT] = "finish {queue} after {first} and before using the result.",
};

static bool passes_library(const struct fix_call *call)
{
    return call->stack && stack_passes_library(call->stack);
}

static bool have_one_caller(const struct stack *a, const struct stack *b)
{
    return stack_own_frame(a, 0) && stack_own_frame(b, 0) && stack_shared_depth(a, b) == 0 &&
           stack_own_frame(a, 0)->line == stack_own_frame(b, 0)->line &&
           stack_own_frame(a, 0)->offset == stack_own_frame(b, 0)->offset;
}

static const char *sentence_for(const struct fix *fix)
{
    bool is_outside = passes_library(&fix->first) || passes_library(&fix->second);
    if (is_outside && fix->kind == FIX_ORDER_IN_QUEUE &&
        have_one_caller(fix->first.stack, fix->second.stack))
        return "give the call at {first place} an in-order queue, since nothing orders the "
               "commands that the library makes there.";
    return is_outside && outside_sentences[fix->kind] ? outside_sentences[fix->kind]
                                                      : sentences[fix->kind];
}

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
    } else if (g_str_equal(name, "second queue")) {
        g_string_append(text, fix->second.queue);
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
    char **pieces = g_strsplit_set(sentence_for(fix), "{}", -1);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2)
            append_part(text, fix, pieces[i]);
        else
            g_string_append(text, pieces[i]);
    }
    g_strfreev(pieces);
    if (fix->is_lucky && fix->kind != FIX_MEET && fix->kind != FIX_FINISH_AND_MEET)
        g_string_append(text, " Or hand over with a mutex or a join after the wait.");
    if (fix->is_lucky)
        g_string_append(text, " If atomics already do that, mark them with clrace/annotate.h.");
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
    if (finding->return_fix.kind == FIX_MEET) {
        g_string_append(text, " They also race the other way round: ");
        append_fix(text, &finding->return_fix);
    } else if (finding->return_fix.kind != FIX_NONE) {
        g_string_append_printf(text, " They also race the other way round, so for the next %s ",
                               finding->return_fix.second.noun);
        append_fix(text, &finding->return_fix);
    }
    append_callers(text, finding);
    return g_string_free(text, FALSE);
}
