#include "rules/wording.h"

#include "base/words.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

const char timing_explanation[] =
    "In this run one had finished before the other began, but no lock, join or event makes it so. "
    "This is a warning because synchronisation through raw atomics cannot be seen.";

const char *noun_for_command(const struct command *command)
{
    static const char *const by_kind[] = {[TRACE_LAUNCH] = "launch",
                                          [TRACE_NATIVE_KERNEL] = "native kernel",
                                          [TRACE_MAP] = "map",
                                          [TRACE_UNMAP] = "unmap",
                                          [TRACE_MARKER] = "marker",
                                          [TRACE_BARRIER] = "barrier",
                                          [TRACE_FREE] = "free",
                                          [TRACE_SIGNAL_SEMAPHORES] = "semaphore signal",
                                          [TRACE_WAIT_SEMAPHORES] = "semaphore wait",
                                          [TRACE_RUN_COMMAND_BUFFER] = "command buffer"};
    static const char *const by_name[][2] = {
        {"Read", "read"},         {"Write", "write"},     {"Copy", "copy"},
        {"Memcpy", "copy"},       {"Fill", "fill"},       {"Memset", "fill"},
        {"Migrate", "migration"}, {"Acquire", "acquire"}, {"Release", "release"}};
    if (command->queue->host)
        return by_kind[TRACE_RUN_COMMAND_BUFFER];
    if (command->kind != TRACE_TRANSFER)
        return by_kind[command->kind];
    for (size_t i = 0; i < COUNT_OF(by_name); i++)
        if (strstr(command->site.function, by_name[i][0]))
            return by_name[i][1];
    return "command";
}

struct finding_key finding_key_of_commands(enum rule rule, const struct command *a,
                                           const struct command *b)
{
    struct finding_key key = finding_key_of_pair(rule, a->site.stack, b->site.stack);
    struct finding_key recorded = finding_key_of_pair(rule, a->recorded_stack, b->recorded_stack);
    key.variant = (uint64_t)recorded.stacks[0] << 32 | recorded.stacks[1];
    return key;
}

static const struct memory *as_memory(const struct object *object)
{
    return object_is_memory(object) ? (const struct memory *)object : NULL;
}

const char *noun_for_object(const struct object *object)
{
    static const char *const by_kind[] = {[MEMORY_BUFFER] = "buffer",
                                          [MEMORY_SUB_BUFFER] = "sub-buffer",
                                          [MEMORY_IMAGE] = "image",
                                          [MEMORY_PIPE] = "pipe",
                                          [MEMORY_VARIABLE] = "variable",
                                          [MEMORY_SVM_COARSE] = "SVM allocation",
                                          [MEMORY_SVM_FINE] = "SVM allocation",
                                          [MEMORY_USM_HOST] = "USM allocation",
                                          [MEMORY_USM_DEVICE] = "USM allocation",
                                          [MEMORY_USM_SHARED] = "USM allocation"};
    static const char *const by_type[TRACE_OBJECT_COUNT] = {[TRACE_OBJECT_CONTEXT] = "context",
                                                            [TRACE_OBJECT_QUEUE] = "queue",
                                                            [TRACE_OBJECT_PROGRAM] = "program",
                                                            [TRACE_OBJECT_KERNEL] = "kernel",
                                                            [TRACE_OBJECT_EVENT] = "event",
                                                            [TRACE_OBJECT_SAMPLER] = "sampler",
                                                            [TRACE_OBJECT_COMMAND_BUFFER] =
                                                                "command buffer",
                                                            [TRACE_OBJECT_SEMAPHORE] = "semaphore"};
    const struct memory *memory = as_memory(object);
    return memory ? by_kind[memory->kind] : by_type[object->type];
}

const char *phrase_object(struct findings *findings, const struct object *object)
{
    const char *noun = noun_for_object(object);
    const char *name = object->name ? phrase(findings, " '%s'", object->name) : "";
    if (object->type == TRACE_OBJECT_KERNEL)
        return phrase(findings, "kernel %s%s", ((const struct kernel_object *)object)->name, name);
    if (as_memory(object) && as_memory(object)->kind == MEMORY_VARIABLE)
        return phrase(findings, "%s%s", noun, name);
    return phrase(findings, "%s %" PRIu32 "%s", noun, object->number, name);
}

const char *phrase_queue(struct findings *findings, const struct command *command)
{
    return phrase_object(findings, &queue_visible(command->queue)->object);
}

const char *phrase_argument(struct findings *findings, struct kernel_code *code, size_t index)
{
    const struct kernel_summary *summary = code ? kernel_summary(code) : NULL;
    const char *name =
        summary && index < summary->parameter_count ? summary->parameters[index].name : NULL;
    return name ? phrase(findings, "argument %zu '%s'", index, name)
                : phrase(findings, "argument %zu", index);
}

const char *phrase_kernel_argument(struct findings *findings, const char *kernel,
                                   struct kernel_code *code, size_t index)
{
    return phrase(findings, "kernel %s, %s", kernel, phrase_argument(findings, code, index));
}

const char *phrase_operation(struct findings *findings, const struct command *command, int argument)
{
    const struct launch *launch = command->launch;
    if (!launch)
        return command->site.function;
    if (argument == NO_ARGUMENT || (size_t)argument >= launch->values.argument_count)
        return phrase(findings, "kernel %s", launch->name);
    return phrase_kernel_argument(findings, launch->name, launch->code, (size_t)argument);
}

static const char *lack_of_order(struct findings *findings, const struct command *a,
                                 const struct command *b)
{
    if (a->queue->host && a->site.time_ns == b->site.time_ns)
        return "No sync point or barrier orders them within the command buffer.";
    if (queue_visible(a->queue) != queue_visible(b->queue))
        return "Nothing orders the two queues.";
    return phrase(findings, "They are on out-of-order %s, with no event or barrier between them.",
                  phrase_queue(findings, a));
}

const char *phrase_with_doubt(struct findings *findings, const char *text, const char *doubt)
{
    return doubt ? phrase(findings, "%s This is not certain: %s.", text, doubt) : text;
}

const char *phrase_missing_order(struct findings *findings, const struct command *a,
                                 const struct command *b, struct excuse excuse, const char *doubt)
{
    const char *text = excuse.is_timing ? timing_explanation : lack_of_order(findings, a, b);
    if (excuse.doubt)
        text = phrase(findings, "%s The order is not certain: %s.", text, excuse.doubt);
    return doubt ? phrase(findings, "%s The bytes are not certain: %s.", text, doubt) : text;
}

void finding_add_object(struct findings *findings, struct finding *finding,
                        const struct object *object)
{
    const struct memory *memory = as_memory(object);
    const char *text = phrase_object(findings, object);
    if (memory)
        text = phrase(findings, "%s (%" PRIu64 " byte%s)", text, memory->size,
                      words_plural("byte", memory->size));
    finding_add_origin(finding, text, findings_stack(findings, object->created.stack));
    if (memory && memory->parent)
        finding_add_object(findings, finding, &memory->parent->object);
}

struct finding_site *finding_add_command(struct findings *findings, struct finding *finding,
                                         const char *role, const struct command *command,
                                         const char *detail)
{
    const struct queue *queue = queue_visible(command->queue);
    finding_add_object(findings, finding, &queue->object);
    if (!detail)
        detail = phrase_operation(findings, command, NO_ARGUMENT);

    struct finding_site *site = finding_add_call(findings, finding, role, detail, command->site);
    site->queue = queue->object.number;
    site->kernel = command->launch ? finding_text(finding, command->launch->name) : NULL;
    return site;
}

void finding_add_gated(struct findings *findings, struct finding *finding,
                       const struct command *command, const struct object *gate)
{
    const char *name = phrase(findings, "user %s", phrase_object(findings, gate));
    finding_add_origin(finding, name, findings_stack(findings, gate->created.stack));
    finding_add_command(findings, finding, "held", command,
                        phrase(findings, "%s, which waits for %s",
                               phrase_operation(findings, command, NO_ARGUMENT), name));
}

static void add_recording(struct findings *findings, struct finding *finding,
                          const struct command *command)
{
    if (!command->recorded_stack)
        return;
    struct site site = command->site;
    site.stack = command->recorded_stack;
    finding_add_call(findings, finding, "record",
                     phrase(findings, "into a command buffer, for the %s",
                            command->launch
                                ? phrase(findings, "launch of %s", command->launch->name)
                                : "command above"),
                     site);
}

static const char *phrase_bytes(struct findings *findings, const struct touch *touch)
{
    const struct memory *memory = touch->memory;
    uint64_t first = touch->region.start, end = region_end(&touch->region);
    const char *pattern = touch->region.stride_count ? " in strides" : "";
    if (!memory)
        return phrase(findings, "%" PRIu64 " byte%s of host memory at 0x%" PRIx64 "%s", end - first,
                      words_plural("byte", end - first), first, pattern);
    const char *of = memory->parent || memory->is_on_host || memory->kind == MEMORY_VARIABLE
                         ? phrase(findings, " of %s", phrase_object(findings, &memory->object))
                         : "";
    char *range = words_byte_range(first - memory->offset, end - memory->offset);
    const char *text =
        phrase(findings, "%s%s%s%s", touch->doubt ? "possibly " : "", range, of, pattern);
    free(range);
    return text;
}

void finding_add_touch(struct findings *findings, struct finding *finding,
                       const struct touch *touch)
{
    const char *detail =
        phrase(findings, "%s, %s", phrase_operation(findings, touch->command, touch->argument),
               phrase_bytes(findings, touch));
    if (touch->memory)
        finding_add_object(findings, finding, &touch->memory->object);
    const char *role = touch->command->kind == TRACE_MAP     ? "map"
                       : touch->command->kind == TRACE_UNMAP ? "unmap"
                       : touch_is_atomic(touch)              ? "atomic"
                       : touch_writes(touch)                 ? "write"
                                                             : "read";
    struct finding_site *site =
        finding_add_command(findings, finding, role, touch->command, detail);
    finding_set_place(finding, touch->place);
    region_copy(&site->bytes, &touch->region);
    site->has_doubtful_bytes = touch->doubt != NULL;
}

/* The object that holds both touches, or else the stretch of host memory that spans them. */
static void choose_storage(struct findings *findings, struct finding *finding,
                           const struct touch *a, const struct touch *b)
{
    uint64_t first = MIN(a->region.start, b->region.start);
    uint64_t end = MAX(region_end(&a->region), region_end(&b->region));
    const struct memory *root =
        a->memory && b->memory && a->memory->root == b->memory->root ? a->memory->root : NULL;
    if (root) {
        first = MIN(root->offset, first);
        end = MAX(root->offset + root->size, end);
        finding->storage_handle = root->is_on_host ? 0 : root->object.address;
    }
    finding->storage_start = first;
    finding->storage_size = end - first;
    finding->storage_name =
        finding_text(finding, root ? phrase_object(findings, &root->object)
                                   : phrase(findings, "host memory at 0x%" PRIx64, first));
}

static void set_overlap(struct finding *finding, struct meeting meeting)
{
    for (int i = 0; i < 2; i++)
        finding->sites.items[i].bytes.start -= finding->storage_start;
    if (meeting.kind != REGION_APART) {
        finding->overlap_first = meeting.first - finding->storage_start;
        finding->overlap_end = meeting.end - finding->storage_start;
        finding->has_doubtful_overlap = meeting.doubt != NULL;
    }
}

void finding_set_host_bytes(struct findings *findings, struct finding *finding,
                            const struct touch *owner, uint64_t address, uint64_t size)
{
    struct touch deed = {.memory = owner->memory, .region = {.start = address, .size = size}};
    if ((owner->memory && !owner->memory->is_on_host) || !region_normalize(&deed.region))
        return;
    struct meeting meeting = touches_meet(owner, &deed);
    if (meeting.kind == REGION_APART)
        return;
    region_copy(&finding->sites.items[1].bytes, &deed.region);
    choose_storage(findings, finding, owner, &deed);
    set_overlap(finding, meeting);
}

void finding_add_conflict(struct findings *findings, struct finding *finding, const struct touch *a,
                          const struct touch *b, struct meeting meeting)
{
    finding_add_touch(findings, finding, a);
    finding_add_touch(findings, finding, b);
    add_recording(findings, finding, a->command);
    add_recording(findings, finding, b->command);
    choose_storage(findings, finding, a, b);
    set_overlap(finding, meeting);
}
