#include "rules/host_loans.h"

#include "base/sorted.h"
#include "base/words.h"
#include "rules/fixes.h"
#include "rules/wording.h"

#include <inttypes.h>

enum { FIRST_COMPACTION = 1024, MAX_LOANS = 1 << 17 };

struct loan {
    struct command *command;
    struct clock *known; /* by its thread at the enqueue */
    struct memory *memory;
    uint64_t first, end;
    uint64_t ended_ns; /* by when it had ended, or 0 */
    int argument;
    uint8_t uses;
    bool needs_footprint, is_doubtful, needs_wait;
    bool is_held;      /* its command could not start until a later call of the host */
    bool only_excuses; /* it stands for all that a kernel may write through stored pointers */
    bool was_caught;   /* a guard has shown the access, so a changed sample is no news */
    bool is_excused;   /* by a writer that is no longer listed */
};

static void clear_loan(struct loan *loan)
{
    command_drop(loan->command);
    clock_drop(loan->known);
    memory_drop(loan->memory);
}

static void forget(struct loans *loans, struct loan *loan)
{
    if (loan->uses & USES_WRITING && !loan->ended_ns) {
        if (!loans->forgotten_end || loan->first < loans->forgotten_first)
            loans->forgotten_first = loan->first;
        if (loan->end > loans->forgotten_end)
            loans->forgotten_end = loan->end;
    }
    clear_loan(loan);
}

/* The writers that ended by the last round are about to go, and leave their mark on the loans that
 * were open then and still are. */
static void excuse_old_loans(struct loans *loans)
{
    struct span *spans = alloc_zeroed(loans->list.count, sizeof *spans);
    struct span_tree *open = NULL;
    for (size_t i = 0; i < loans->list.count; i++) {
        const struct loan *loan = &loans->list.items[i];
        spans[i] = (struct span){loan->first, loan->end, 1};
        if (loan->command->site.time_ns <= loans->compacted_ns && !loan->is_excused &&
            !command_has_ended(loan->command))
            span_insert(&open, &spans[i]);
    }
    ARRAY_FOREACH (writer, &loans->list) {
        if (!writer->ended_ns || !(writer->uses & USES_WRITING))
            continue;
        for (struct span *span; (span = span_find(open, writer->first, writer->end));) {
            loans->list.items[span - spans].is_excused = true;
            span_remove(&open, span);
        }
    }
    span_remove_up_to(&open, 1);
    free(spans);
}

/* A loan is dropped one round after it ended, so that it can still excuse the loans of its time. */
static void compact(struct rules *rules, struct loans *loans)
{
    if (loans->has_ended_writer)
        excuse_old_loans(loans);
    loans->has_ended_writer = false;
    loans->compacted_ns = rules->model.now;
    size_t kept = 0, excess = loans->list.count >= MAX_LOANS ? MAX_LOANS / 2 : 0;
    ARRAY_FOREACH (loan, &loans->list) {
        if (loan->ended_ns || (size_t)(loan - loans->list.items) < excess) {
            forget(loans, loan);
            continue;
        }
        if (command_has_ended(loan->command))
            loan->ended_ns = rules->model.now;
        loans->has_ended_writer |= loan->ended_ns && loan->uses & USES_WRITING;
        loans->list.items[kept++] = *loan;
    }
    loans->list.count = kept;
    loans->next_compaction = kept + (kept / 2 > FIRST_COMPACTION ? kept / 2 : FIRST_COMPACTION);
    if (loans->next_compaction > MAX_LOANS)
        loans->next_compaction = MAX_LOANS;
}

static struct loan *add(struct rules *rules, struct loans *loans, struct command *command,
                        uint64_t first, uint64_t end, unsigned uses)
{
    if (loans->list.count >= loans->next_compaction)
        compact(rules, loans);
    ARRAY_PUSH(&loans->list,
               (struct loan){.command = command_share(command),
                             .known = clock_share(rules->model.actor->order.guaranteed),
                             .first = first,
                             .end = end,
                             .argument = NO_ARGUMENT,
                             .uses = (uint8_t)uses});
    return &loans->list.items[loans->list.count - 1];
}

void host_loans_note_command(struct loans *loans, struct rules *rules, const struct event *event)
{
    const struct trace_enqueue *record = &rules->model.record->enqueue;
    struct command *command = event->command;
    bool maps = command_maps_or_unmaps(command);
    if (command->kind == TRACE_NATIVE_KERNEL) {
        command_drop(loans->native_kernel);
        loans->native_kernel = command_share(command);
    }
    if (command->kind == TRACE_MAP && record->mapped_size > 0)
        add(rules, loans, command, record->mapped_pointer,
            record->mapped_pointer + record->mapped_size, KERNEL_WRITES);
    if (command->launch && command->launch->may_write_any_host_byte)
        add(rules, loans, command, 1, INT64_MAX, KERNEL_WRITES)->only_excuses = true;
    ARRAY_FOREACH (operand, &event->work.operands) {
        unsigned uses = maps ? KERNEL_WRITES : operand->uses;
        if ((operand->memory && !operand->memory->is_on_host) || !uses || !operand->region.size)
            continue;
        struct loan *loan =
            add(rules, loans, command, operand->region.start, region_end(&operand->region), uses);
        loan->memory = memory_share(operand->memory);
        loan->argument = operand->argument;
        loan->needs_footprint = operand->needs_footprint;
        loan->is_doubtful = operand->doubt != NULL;
        loan->is_held = event->open > 1;
        loan->needs_wait =
            !operand->memory && command->kind == TRACE_TRANSFER && uses & USES_WRITING;
    }
}

static bool overlaps(uint64_t first, uint64_t end, const struct trace_loan *note)
{
    return first < note->address + note->size && note->address < end;
}

static bool was_known_at_enqueue(const struct command *earlier, const struct loan *loan)
{
    struct order known = {.guaranteed = loan->known};
    return command_is_known(earlier, (struct viewpoint){&known, {0}});
}

static bool may_have_written(const struct loan *writer, const struct loan *loan,
                             const struct trace_loan *note)
{
    /* An unmap stands for the host's stores under its mapping, which end with that call. */
    if (writer->command->kind == TRACE_UNMAP &&
        writer->command->site.time_ns < loan->command->site.time_ns)
        return false;
    return writer->uses & USES_WRITING && overlaps(writer->first, writer->end, note) &&
           !(writer->ended_ns && writer->ended_ns < loan->command->site.time_ns) &&
           !was_known_at_enqueue(writer->command, loan);
}

/* Looks outwards from the loan, as a writer is usually close by. */
static bool has_other_cause(const struct loans *loans, const struct loan *loan,
                            const struct trace_loan *note)
{
    if (loan->is_excused || overlaps(loans->forgotten_first, loans->forgotten_end, note) ||
        (loan->memory && mappings_count_open(loan->memory) > 0))
        return true;
    const struct loan *items = loans->list.items;
    size_t index = (size_t)(loan - items), count = loans->list.count;
    for (size_t step = 0; step <= index || index + step < count; step++)
        if ((step <= index && may_have_written(&items[index - step], loan, note)) ||
            (index + step < count && may_have_written(&items[index + step], loan, note)))
            return true;
    return false;
}

/* The touch of the loan that shows the conflict best. False if it uses none of the bytes. */
static bool find_witness(const struct loan *loan, const struct trace_loan *note,
                         struct touch *witness)
{
    struct operand operand = {.memory = loan->memory,
                              .region = {.start = loan->first, .size = loan->end - loan->first},
                              .uses = loan->uses,
                              .argument = loan->argument,
                              .needs_footprint = loan->needs_footprint,
                              .doubt = loan->is_doubtful ? "the kernel was not analysed" : NULL};
    struct touch hit = {.region = {.start = note->address, .size = note->size}};
    touch_array touches = {0};
    bool found = false;
    if (region_normalize(&hit.region))
        touches_add(&touches, loan->command, &operand);
    ARRAY_FOREACH (touch, &touches) {
        struct meeting meeting = touches_meet(touch, &hit);
        if (meeting.kind == REGION_APART || (found && !witness->doubt))
            continue;
        found = true;
        *witness = *touch;
        witness->doubt = meeting.doubt;
        bool covers_change =
            meeting.first <= note->address && note->address + note->size <= meeting.end;
        if (!witness->doubt && loan->needs_footprint && note->fate == TRACE_LOAN_CHANGED &&
            !covers_change)
            witness->doubt = "the kernel reads only part of the bytes among which some changed";
    }
    ARRAY_FREE(&touches);
    return found;
}

static struct fix fix_for(struct findings *findings, const struct loan *loan,
                          enum trace_loan_fate fate)
{
    static const char *const deeds[] = {[TRACE_LOAN_CHANGED] = "changing the memory",
                                        [TRACE_LOAN_FREED] = "freeing the memory",
                                        [TRACE_LOAN_GONE] = "unmapping the memory",
                                        [TRACE_LOAN_OFF_STACK] = "the function returns"};
    bool is_change = fate == TRACE_LOAN_CHANGED;
    struct fix fix = {.first = fix_call_of(findings, loan->command), .second.noun = deeds[fate]};
    if (loan->is_held) /* Waiting first would hang. */
        fix.kind = is_change ? FIX_WAIT_OR_FILL_FIRST : FIX_WAIT_ONCE_SET;
    else
        fix.kind = !loan->memory ? FIX_WAIT_OR_BLOCK : is_change ? FIX_WAIT_OR_MAP : FIX_WAIT;
    return fix;
}

static void describe(struct rules *rules, struct finding *finding, const struct loan *loan,
                     const struct touch *touch, const struct trace_loan *note, const char *doubt)
{
    static const char *const messages[] = {
        [TRACE_LOAN_CHANGED] =
            "host memory was changed while a pending command still had to read it",
        [TRACE_LOAN_FREED] = "host memory was freed while a command was pending on it",
        [TRACE_LOAN_GONE] = "host memory was unmapped while a command was pending on it",
        [TRACE_LOAN_OFF_STACK] =
            "a function returned while a command was pending on its local variable"};
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    finding_add_touch(findings, finding, touch);
    if (record->stack && note->fate != TRACE_LOAN_CHANGED && note->fate != TRACE_LOAN_OFF_STACK) {
        struct site site = site_of(record);
        site.function = note->fate == TRACE_LOAN_FREED ? "free" : "munmap";
        finding_add_call(findings, finding, "free",
                         phrase(findings, "%" PRIu64 " byte%s at 0x%" PRIx64, note->size,
                                words_plural("byte", note->size), note->address),
                         site);
        finding_set_host_bytes(findings, finding, touch, note->address, note->size);
    }
    const char *explanation = "The memory is lent to the command from its enqueue until it "
                              "completes, and no thread had waited for that.";
    explanation = phrase_with_doubt(findings, explanation, doubt);
    finding_explain(finding, messages[note->fate], explanation,
                    fix_for(findings, loan, note->fate));
}

static const char *doubt_about_author(const struct loans *loans, const struct loan *loan)
{
    return loans->native_kernel && !was_known_at_enqueue(loans->native_kernel, loan)
               ? "a native kernel was pending, and may have made the change"
               : NULL;
}

static void judge(struct rules *rules, const struct loans *loans, struct loan *loan,
                  const struct trace_loan *note)
{
    struct touch witness;
    if (loan->only_excuses || command_has_ended(loan->command) ||
        !overlaps(loan->first, loan->end, note) ||
        (note->fate == TRACE_LOAN_CHANGED &&
         (loan->was_caught || has_other_cause(loans, loan, note))) ||
        !find_witness(loan, note, &witness))
        return;
    struct excuse excuse = excuse_for(&rules->model, loan->command, &rules->model.actor->order);
    const char *doubt = excuse.doubt ? excuse.doubt : witness.doubt;
    if (!doubt && note->fate == TRACE_LOAN_CHANGED)
        doubt = doubt_about_author(loans, loan);
    loan->needs_wait = false;
    struct finding_key key = {RULE_HOST_MEMORY_RACE, {loan->command->site.stack}, 1};
    struct finding *finding = findings_add(
        &rules->findings, key, doubt ? SEVERITY_WARNING : SEVERITY_ERROR, note->enqueue_ns);
    findings_note_encounter(&rules->findings, loan->command->site, site_of(rules->model.record));
    if (finding)
        describe(rules, finding, loan, &witness, note, doubt);
}

static struct loan *first_loan_at(const struct loans *loans, uint64_t enqueue_ns)
{
    struct loan *items = loans->list.items;
    size_t index = COUNT_BELOW(items, loans->list.count, command->site.time_ns, enqueue_ns);
    return index < loans->list.count && items[index].command->site.time_ns == enqueue_ns
               ? &items[index]
               : NULL;
}

static struct loan *next_loan_of_call(const struct loans *loans, struct loan *loan)
{
    bool has_next = loan + 1 < loans->list.items + loans->list.count;
    return has_next && loan[1].command->site.time_ns == loan->command->site.time_ns ? loan + 1
                                                                                    : NULL;
}

void host_loans_judge_fate(struct loans *loans, struct rules *rules)
{
    const struct trace_loan *note = &rules->model.record->loan;
    for (struct loan *loan = first_loan_at(loans, note->enqueue_ns); loan;
         loan = next_loan_of_call(loans, loan))
        judge(rules, loans, loan, note);
}

void host_loans_judge_access(struct loans *loans, struct host_accesses *accesses,
                             struct rules *rules)
{
    const struct trace_access *note = &rules->model.record->access;
    bool stores = note->deed == TRACE_STORED || note->deed == TRACE_CHANGED;
    /* A checksum does not say which of the bytes have changed. */
    struct trace_loan bytes = {.fate = note->deed == TRACE_CHANGED ? TRACE_LOAN_CHANGED
                                                                   : TRACE_LOAN_FREED,
                               .address = note->address,
                               .size = note->size};
    for (struct loan *loan = first_loan_at(loans, note->enqueue_ns); loan;
         loan = next_loan_of_call(loans, loan)) {
        struct touch witness;
        if (loan->only_excuses || command_has_ended(loan->command) ||
            (loan->memory && mappings_count_open(loan->memory) > 0) ||
            !find_witness(loan, &bytes, &witness) || !(stores || touch_writes(&witness)))
            continue;
        loan->was_caught = true;
        loan->needs_wait = false;
        if (host_accesses_repeat(accesses, rules))
            continue;
        struct host_access access = host_access_of_note(accesses, rules, &witness, true);
        access.is_held = loan->is_held;
        host_accesses_report(accesses, rules, access);
    }
}

static void report_unwaited(struct rules *rules, const struct loan *loan)
{
    struct findings *findings = &rules->findings;
    struct finding_key key = {RULE_HOST_MEMORY_RACE, {loan->command->site.stack}, 2};
    struct finding *finding = findings_add_many(findings, key, SEVERITY_WARNING, 1);
    if (!finding)
        return;
    finding_add_touch(
        findings, finding,
        &(struct touch){.command = loan->command,
                        .region = {.start = loan->first, .size = loan->end - loan->first},
                        .use = KERNEL_WRITES,
                        .argument = NO_ARGUMENT});
    finding_explain(
        finding, "a non-blocking read is never waited for",
        "Its result is not there until some wait says so. This is a warning because "
        "clrace cannot see whether the program uses the result.",
        (struct fix){.kind = FIX_WAIT_FOR_RESULT, .first = fix_call_of(findings, loan->command)});
}

void host_loans_finish(struct loans *loans, struct rules *rules)
{
    bool has_exited = trace_info(rules->trace)->ending == TRACE_EXITED;
    ARRAY_FOREACH (loan, &loans->list) {
        if (has_exited && loan->needs_wait && !command_has_ended(loan->command) &&
            loan->command->site.time_ns > rules->model.blind_until &&
            !model_may_be_waiting_for(&rules->model, loan->command))
            report_unwaited(rules, loan);
        clear_loan(loan);
    }
    command_drop(loans->native_kernel);
    ARRAY_FREE(&loans->list);
}
