#include "rules/host_accesses.h"

#include "base/words.h"
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/wording.h"

#include <inttypes.h>

enum { MOST_EARLY = 256, VARIANT_OF_ACCESS = 16 };

static const struct {
    const char *role, *verb, *gerund;
} deeds[] = {[TRACE_LOADED] = {"load", "reads", "reading the memory"},
             [TRACE_STORED] = {"store", "writes", "changing the memory"},
             [TRACE_TOUCHED] = {"access", "uses", "using the memory"},
             [TRACE_CHANGED] = {"store", "writes", "changing the memory"}};

struct host_access host_access_of_note(struct host_accesses *accesses, struct rules *rules,
                                       const struct touch *owner, bool is_early)
{
    const struct trace_record *record = rules->model.record;
    struct host_access access = {record->access, site_of(record), *owner,
                                 owner->doubt,   is_early,        false};
    access.site.function =
        record->access.function.size ? model_intern(&rules->model, record->access.function) : NULL;
    access.note.function = (struct trace_bytes){0};
    const char *doubt =
        is_early ? excuse_for(&rules->model, owner->command, &rules->model.actor->order).doubt
                 : NULL;
    if (doubt)
        access.doubt = doubt;
    accesses->latest_site = access.site;
    accesses->latest_address = access.note.address;
    accesses->latest_calls = rules->findings.verdict.totals.calls;
    if (owner->command)
        command_share(owner->command);
    memory_share(owner->memory);
    return access;
}

void host_access_drop(struct host_access *access)
{
    command_drop(access->owner.command);
    memory_drop(access->owner.memory);
}

static enum rule rule_of(const struct host_access *access)
{
    bool is_of_mapping = access->note.custody == TRACE_MAP_PENDING;
    return access->is_early && !is_of_mapping ? RULE_HOST_MEMORY_RACE : RULE_MAPPED_ACCESS;
}

static void explain_early(struct findings *findings, struct finding *finding,
                          const struct host_access *access, const struct site *wait)
{
    const struct touch *owner = &access->owner;
    const char *verb = deeds[access->note.deed].verb;
    bool is_map = access->note.custody == TRACE_MAP_PENDING,
         feeds = !is_map && !touch_writes(owner);
    const char *message =
        is_map ? phrase(findings, "the host %s a mapping before its map has ended", verb)
               : phrase(findings, "the host %s memory that a pending command %s", verb,
                        feeds ? "still has to read" : "is to write");
    const char *text =
        phrase(findings, "%s, and %s.",
               is_map ? "The pointer of a non-blocking map is valid only once the map completes"
                      : "The memory is lent to the command from its enqueue until it completes",
               wait ? "the wait for that came only afterwards" : "nothing had waited for that");
    struct fix fix = {.first = fix_call_of(findings, owner->command),
                      .second.noun = deeds[access->note.deed].gerund};
    if (access->is_held) /* Waiting first would hang. */
        fix.kind = feeds ? FIX_WAIT_OR_FILL_FIRST : FIX_WAIT_ONCE_SET;
    else
        fix.kind = is_map || !owner->memory ? FIX_WAIT_OR_BLOCK : FIX_WAIT_AND_MAP;
    if (wait && wait->stack)
        finding_add_call(findings, finding, "wait", NULL, *wait);
    finding_explain(finding, message, phrase_with_doubt(findings, text, access->doubt), fix);
}

static void explain_owned(struct findings *findings, struct finding *finding,
                          const struct host_access *access)
{
    static const struct {
        const char *what, *why, *advice;
    } words[] =
        {
            [TRACE_READ_MAPPING] =
                {"memory that is mapped for reading only",
                 "A driver need not copy such a mapping back, so the store may be lost.",
                 "add CL_MAP_WRITE to the map's flags."},
            [TRACE_UNMAPPED] =
                {"a mapping after its unmap",
                 "The pointer of a mapping is valid only until its unmap is enqueued.",
                 "finish with the pointer before the unmap, or map the object again."},
            [TRACE_DEVICE_MEMORY] =
                {"coarse-grained SVM that is not mapped",
                 "The device may keep its own copy of such memory, which only a map and an unmap "
                 "bring into step.",
                 "call clEnqueueSVMMap before the access, and clEnqueueSVMUnmap after it."},
            [TRACE_DEVICE_RESULT] =
                {"a CL_MEM_USE_HOST_PTR array that a command has written, without a map",
                 "The driver may keep the object in a copy, and the array is up to date only while "
                 "it is mapped.",
                 "call clEnqueueMapBuffer before the access, and unmap after it."},
        },
      device_usm = {"device USM", "Only the device can reach such an allocation.",
                    "copy it with clEnqueueMemcpyINTEL, or allocate shared or host USM."};
    const struct memory *memory = access->owner.memory;
    __typeof__(device_usm) *chosen =
        memory && memory->kind == MEMORY_USM_DEVICE ? &device_usm : &words[access->note.custody];
    finding_explain(finding,
                    phrase(findings, "the host %s %s", deeds[access->note.deed].verb, chosen->what),
                    phrase_with_doubt(findings, chosen->why, access->doubt),
                    (struct fix){.kind = FIX_ADVICE, .subject = chosen->advice});
}

static void add_access_site(struct findings *findings, struct finding *finding,
                            const struct host_access *access)
{
    const struct trace_access *note = &access->note;
    const char *detail =
        note->deed == TRACE_CHANGED ? "found afterwards by a checksum, so its line is unknown"
        : access->site.function
            ? phrase(findings, "%s, %" PRIu64 " byte%s at 0x%" PRIx64, access->site.function,
                     note->size, words_plural("byte", note->size), note->address)
            : phrase(findings, "by the host, at 0x%" PRIx64, note->address);
    finding_add_call(findings, finding, deeds[note->deed].role, detail, access->site);
}

/* `wait` is the call that told of the owner's end, if any did. */
static void add_finding(struct rules *rules, struct host_access *access, const struct site *wait)
{
    struct findings *findings = &rules->findings;
    const struct command *command = access->owner.command;
    struct finding_key key = {rule_of(access),
                              {command ? command->site.stack : 0, access->site.stack},
                              VARIANT_OF_ACCESS};
    struct finding *finding = findings_add(
        findings, key, access->doubt ? SEVERITY_WARNING : SEVERITY_ERROR, access->site.time_ns);
    if (command && access->is_early)
        findings_note_encounter(findings, command->site, access->site);
    if (finding) {
        if (command)
            finding_add_touch(findings, finding, &access->owner);
        else if (access->owner.memory)
            finding_add_object(findings, finding, &access->owner.memory->object);
        add_access_site(findings, finding, access);
        if (command && access->note.deed != TRACE_CHANGED)
            finding_set_host_bytes(findings, finding, &access->owner, access->note.address,
                                   access->note.size);
        /* A watchpoint does not say which bytes of its word were touched. */
        if (finding->storage_size && !access->site.function && access->note.size > 1)
            finding->sites.items[1].has_doubtful_bytes = finding->has_doubtful_overlap = true;
        if (access->is_early) {
            finding->edge_to = 1;
            finding->doubts_only_order = access->doubt && !access->owner.doubt;
            explain_early(findings, finding, access, wait);
        } else {
            explain_owned(findings, finding, access);
        }
    }
    host_access_drop(access);
}

void host_accesses_report_overdue(struct host_accesses *accesses, struct rules *rules,
                                  uint64_t now_ns)
{
    size_t kept = 0;
    ARRAY_FOREACH (access, &accesses->early) {
        if (command_has_ended(access->owner.command))
            add_finding(rules, access, accesses->last_wait.function ? &accesses->last_wait : NULL);
        else if (now_ns > access->site.time_ns + CHECKER_PATIENCE_NS &&
                 !model_may_be_waiting_for(&rules->model, access->owner.command))
            add_finding(rules, access, NULL);
        else
            accesses->early.items[kept++] = *access;
    }
    accesses->early.count = kept;
}

void host_accesses_report_ended(struct host_accesses *accesses, struct rules *rules)
{
    host_accesses_report_overdue(accesses, rules, 0);
}

void host_accesses_report(struct host_accesses *accesses, struct rules *rules,
                          struct host_access access)
{
    if (access.is_early && accesses->early.count < MOST_EARLY)
        ARRAY_PUSH(&accesses->early, access);
    else
        add_finding(rules, &access, NULL);
}

bool host_accesses_repeat(const struct host_accesses *accesses, const struct rules *rules)
{
    const struct trace_record *record = rules->model.record;
    return accesses->latest_site.thread == record->thread &&
           accesses->latest_site.stack == record->stack &&
           accesses->latest_address == record->access.address &&
           accesses->latest_calls == rules->findings.verdict.totals.calls;
}

void host_accesses_note_wait(struct host_accesses *accesses, struct rules *rules, struct site wait)
{
    host_accesses_report_ended(accesses, rules);
    accesses->last_wait = wait;
}

void host_accesses_note_callback(struct host_accesses *accesses, struct rules *rules)
{
    accesses->last_wait = site_of(rules->model.record);
    host_accesses_report_ended(accesses, rules);
}

void host_accesses_finish(struct host_accesses *accesses, struct rules *rules)
{
    host_accesses_report_ended(accesses, rules);
    ARRAY_FOREACH (access, &accesses->early)
        add_finding(rules, access, NULL);
    ARRAY_FREE(&accesses->early);
}
