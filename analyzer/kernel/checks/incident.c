#include "kernel/checks/incident.h"

#include "kernel/checks/groups.h"
#include "kernel/checks/race_report.h"
#include "kernel/checks/spots.h"

#include <inttypes.h>

#define INEXACT                                                                                  \
    " This is a warning because it rests on a result that the device may compute otherwise, or " \
    "on a size of groups that the driver chooses."
/* For an error, and for a warning. */
#define ADVICE(explanation, fix)     \
    {                                \
        {explanation, fix},          \
        {                            \
            explanation INEXACT, fix \
        }                            \
    }

static const struct advice past_an_argument[2] = ADVICE(
    "An access outside its object is undefined. It may change or return another object's bytes, "
    "crash the program, or seem to work because the driver padded the allocation.",
    "guard the access, as in `if (i < n)`, where the global size is rounded up or an index comes "
    "from data; or make the object large enough. A 3-component vector takes the room of 4.");
static const struct advice past_an_array[2] = ADVICE(
    "An access outside its array is undefined. It may change or return the bytes of another "
    "variable, or of another work-group.",
    "keep the index below the array's length, or make the array large enough for the work-group.");
static const struct advice past_an_inner_array[2] =
    ADVICE("An index must stay within its own array, even where the bytes next to it belong to the "
           "same object. It reaches another member or row, and a compiler may assume it does not.",
           "keep the index below the array's length, or make the array longer. To walk through all "
           "rows, declare the array with one dimension.");
static const struct advice past_an_image[2] = ADVICE(
    "Only a sampler with an addressing mode gives a meaning to coordinates outside an image.",
    "compare the coordinates with get_image_dim() first. A read may instead use a sampler with "
    "CLK_ADDRESS_CLAMP or CLK_ADDRESS_CLAMP_TO_EDGE.");
static const struct advice through_null[2] =
    ADVICE("A kernel may be given a null pointer, but must not follow it.",
           "pass a memory object as this argument, or test the pointer before the access.");
static const struct advice unwritten_global[2] =
    ADVICE("New memory holds whatever was there before. That is often zero in a test, and not in a "
           "longer run; a stray NaN survives even a multiplication by zero.",
           "write the bytes first: create the object with CL_MEM_COPY_HOST_PTR, fill it, or let an "
           "earlier kernel store all of them. Or do not read the part that holds no data.");
static const struct advice unwritten_local[2] =
    ADVICE("Local memory is not cleared between work-groups, so it holds what an earlier group or "
           "kernel left there.",
           "let the work-items that have no data store a neutral value before the barrier, or keep "
           "the read away from their elements.");
static const struct advice unwritten_private[2] =
    ADVICE("A private variable has no value until it is assigned, and a compiler may assume that "
           "it is never used before.",
           "give the variable a value where it is declared.");
static const struct advice against_the_flags[2] = ADVICE(
    "The flag is a promise about what kernels do, and breaking it is undefined. A driver may keep "
    "such an object in read-only memory, or not copy its contents to or from the device.",
    "create the object with CL_MEM_READ_WRITE, or keep the kernel from this access.");
static const struct advice diverging[2] =
    ADVICE("Every work-item of a group must reach a barrier or group function if any does, equally "
           "often and with the same arguments; of a sub-group, if it is one of sub-groups. "
           "Otherwise the result is undefined, and some devices hang.",
           "make the branch and the arguments the same for the whole group, or move the call out "
           "of the branch and guard only the work around it.");
static const struct advice unwaited[2] =
    ADVICE("A kernel must wait for its asynchronous copies before it ends. Otherwise the data may "
           "never arrive, and the next work-group may reuse the local memory under the copy.",
           "keep the event that the copy returns, and let every work-item pass it to "
           "wait_group_events().");
static const struct advice invalid_event = {
    "wait_group_events() takes only the events of copies that the group has started, and releases "
    "them. What it does with any other is undefined, though many devices ignore it.",
    "wait once for each event, and only where its copy was started."};
static const struct advice endless = {
    "On the data of this launch the loop was still going round when clrace stopped following it. A "
    "kernel cannot be interrupted, so a loop that never ends hangs the launch.",
    "make sure that each work-item reaches the loop's exit by its own work, whatever the data."};

struct telling {
    const struct kernel_code *code;
    const struct kernel_launch *launch;
    const struct grid *grid;
    const struct execute_hazard *incident;
    struct hazards *hazards;
    const char *target; /* its name */
};

static const char *verb_for(const struct execute_event *event)
{
    return event_writes(event) ? "write" : "read";
}

static struct kernel_hazard *add(const struct telling *telling, enum rule rule,
                                 const struct advice advice[2], char *message)
{
    bool is_doubtful = telling->incident->doubt != EXECUTE_CERTAIN;
    return hazard_add(telling->hazards, rule, !is_doubtful, &advice[is_doubtful], message);
}

/* The rest of the detail, which this frees, may be NULL. */
static void add_witness(const struct telling *telling, struct kernel_hazard *hazard,
                        const char *role, const struct execute_event *event, char *rest)
{
    char *actor = name_actor(telling->grid, event);
    hazard_add_witness(hazard, role, event->place, alloc_format("%s%s", actor, rest ? rest : ""));
    spot_set_actor(hazard, telling->grid, event);
    free(actor);
    free(rest);
}

static void blame_target(const struct telling *telling, struct kernel_hazard *hazard)
{
    hazard->argument = target_argument(&telling->incident->target);
    hazard->blames_launch = telling->incident->target.argument != EXECUTE_NONE ||
                            telling->incident->target.object != EXECUTE_NONE;
    hazard->object = telling->incident->target.object;
    hazard->bug = target_key(&telling->incident->target);
}

/* ", argument 0 'in', bytes 960..963 of 960, index 240 of 240" */
static char *describe_bytes(const struct telling *telling, const struct execute_event *event)
{
    uint64_t total = telling->incident->target.size, size = event->size ? event->size : 1;
    char *bytes = name_bytes(event->offset, size);
    bool has_index = size > 1 && size <= INT64_MAX && event->offset % (int64_t)size == 0;
    char *index = has_index ? alloc_format(", index %" PRId64 " of %" PRIu64,
                                           event->offset / (int64_t)size, total / size)
                            : alloc_string("");
    char *text = alloc_format(", %s, %s of %" PRIu64 "%s", telling->target, bytes, total, index);
    free(bytes);
    free(index);
    return text;
}

static char *describe_texel(const struct telling *telling, const struct kernel_image *image)
{
    const int64_t *texel = telling->incident->events[0].texel;
    if (image->extent[2] == 1 && !texel[2])
        return alloc_format(", %s, texel (%" PRId64 ", %" PRId64 ") of %" PRIu64 " by %" PRIu64,
                            telling->target, texel[0], texel[1], image->extent[0],
                            image->extent[1]);
    return alloc_format(", %s, texel (%" PRId64 ", %" PRId64 ", %" PRId64 ") of %" PRIu64
                        " by %" PRIu64 " by %" PRIu64,
                        telling->target, texel[0], texel[1], texel[2], image->extent[0],
                        image->extent[1], image->extent[2]);
}

static void tell_overrun(const struct telling *telling)
{
    const struct execute_event *event = &telling->incident->events[0];
    uint32_t argument = target_argument(&telling->incident->target);
    const struct kernel_image *image = argument < telling->launch->argument_count
                                           ? telling->launch->arguments[argument].image
                                           : NULL;
    const char *where = image               ? "outside"
                        : event->offset < 0 ? "before the start of"
                                            : "past the end of";
    bool is_array =
        telling->incident->target.space == EXECUTE_LOCAL || argument == NO_HAZARD_ARGUMENT;
    struct kernel_hazard *hazard = add(telling, RULE_OUT_OF_BOUNDS,
                                       image      ? past_an_image
                                       : is_array ? past_an_array
                                                  : past_an_argument,
                                       alloc_format("kernel %s %ss %s %s", telling->code->name,
                                                    verb_for(event), where, telling->target));
    blame_target(telling, hazard);
    add_witness(telling, hazard, name_role(event), event,
                image ? describe_texel(telling, image) : describe_bytes(telling, event));
    if (image)
        spot_set_texel(hazard, &telling->incident->target, event, image);
    else
        spot_set_bytes(hazard, &telling->incident->target, event);
}

static void tell_inner_index(const struct telling *telling)
{
    const struct execute_event *event = &telling->incident->events[0];
    struct kernel_hazard *hazard =
        add(telling, RULE_OUT_OF_BOUNDS, past_an_inner_array,
            alloc_format("kernel %s %ss outside an array within %s", telling->code->name,
                         verb_for(event), telling->target));
    blame_target(telling, hazard);
    add_witness(telling, hazard, name_role(event), event,
                alloc_format(", %s, index %" PRId64 " of %" PRIu64, telling->target, event->offset,
                             event->size));
    spot_set_index(hazard, &telling->incident->target, event);
}

static void tell_null_pointer(const struct telling *telling)
{
    const struct execute_event *event = &telling->incident->events[0];
    bool is_argument = telling->incident->target.argument != EXECUTE_NONE;
    struct kernel_hazard *hazard = add(
        telling, RULE_OUT_OF_BOUNDS, through_null,
        alloc_format("kernel %s %ss through a null pointer", telling->code->name, verb_for(event)));
    blame_target(telling, hazard);
    add_witness(telling, hazard, name_role(event), event,
                is_argument ? alloc_format(", %s", telling->target) : NULL);
}

static void tell_violation(const struct telling *telling)
{
    const struct execute_event *event = &telling->incident->events[0];
    struct kernel_hazard *hazard =
        add(telling, RULE_ACCESS_VIOLATION, against_the_flags,
            alloc_format("kernel %s %ss %s, which is %s", telling->code->name, verb_for(event),
                         telling->target,
                         event_writes(event) ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY"));
    blame_target(telling, hazard);
    add_witness(telling, hazard, name_role(event), event,
                event->size ? describe_bytes(telling, event)
                            : alloc_format(", %s", telling->target));
    if (event->size)
        spot_set_bytes(hazard, &telling->incident->target, event);
}

static void tell_unwritten(const struct telling *telling)
{
    const struct execute_hazard *incident = telling->incident;
    enum execute_action action = incident->events[0].action;
    enum execute_space space = incident->target.space;
    const char *use = action == EXECUTE_BRANCHES || action == EXECUTE_LOOPS ? " branches on it"
                      : action == EXECUTE_ADDRESSES ? " computes an address from it"
                      : action == EXECUTE_CALLS     ? " passes it to a built-in function"
                                                    : " stores a result of it";
    struct kernel_hazard *hazard =
        add(telling, RULE_UNINITIALIZED_READ,
            space == EXECUTE_PRIVATE ? unwritten_private
            : space == EXECUTE_LOCAL ? unwritten_local
                                     : unwritten_global,
            alloc_format("kernel %s uses %s%s before anything has written it", telling->code->name,
                         space == EXECUTE_PRIVATE ? "" : "a part of ", telling->target));
    blame_target(telling, hazard);
    if (incident->event_count > 1) {
        hazard->offset = incident->events[1].offset;
        add_witness(telling, hazard, name_role(&incident->events[1]), &incident->events[1],
                    describe_bytes(telling, &incident->events[1]));
        spot_set_bytes(hazard, &incident->target, &incident->events[1]);
    }
    add_witness(telling, hazard, "use", &incident->events[0], alloc_string(use));
}

static void tell_divergence(const struct telling *telling)
{
    const struct execute_event *events = telling->incident->events;
    bool differ = telling->incident->kind == EXECUTE_DIFFERING_ARGUMENTS;
    const char *function = events[0].function ? events[0].function : "barrier";
    struct kernel_hazard *hazard =
        add(telling, RULE_BARRIER_DIVERGENCE, diverging,
            alloc_format("work-items of one group disagree about %s%s() in kernel %s",
                         differ ? "the arguments of " : "", function, telling->code->name));
    add_witness(telling, hazard, "barrier", &events[0], alloc_string(" reaches it"));
    if (events[1].action == EXECUTE_ENDS)
        add_witness(telling, hazard, "end", &events[1], alloc_string(" ends without it"));
    else
        add_witness(telling, hazard, "barrier", &events[1],
                    alloc_string(differ ? " gives other arguments" : " is here instead"));
}

static void tell_of_group(const struct telling *telling, struct kernel_hazard *hazard,
                          const char *role)
{
    const struct execute_event *event = &telling->incident->events[0];
    hazard_add_witness(hazard, role, event->place,
                       grid_is_open(telling->grid) ? NULL : name_group(telling->grid, event));
    spot_set_group(hazard, telling->grid, event);
}

static void tell(const struct telling *telling)
{
    const char *kernel = telling->code->name;
    switch (telling->incident->kind) {
    case EXECUTE_OUT_OF_BOUNDS:
        tell_overrun(telling);
        break;
    case EXECUTE_INNER_INDEX:
        tell_inner_index(telling);
        break;
    case EXECUTE_NULL_POINTER:
        tell_null_pointer(telling);
        break;
    case EXECUTE_ACCESS_VIOLATION:
        tell_violation(telling);
        break;
    case EXECUTE_UNINITIALIZED:
        tell_unwritten(telling);
        break;
    case EXECUTE_RACE:
        race_report_incident(telling->code, telling->grid, telling->incident, telling->hazards);
        break;
    case EXECUTE_DIVERGENCE:
    case EXECUTE_DIFFERING_ARGUMENTS:
        tell_divergence(telling);
        break;
    case EXECUTE_UNWAITED_COPY:
        tell_of_group(
            telling,
            add(telling, RULE_UNWAITED_COPY, unwaited,
                alloc_format("kernel %s ends without waiting for an asynchronous copy", kernel)),
            "copy");
        break;
    case EXECUTE_INVALID_EVENT:
        tell_of_group(
            telling,
            hazard_add(
                telling->hazards, RULE_UNWAITED_COPY, false, &invalid_event,
                alloc_format("kernel %s waits for an event that belongs to no copy in flight",
                             kernel)),
            "wait");
        break;
    case EXECUTE_ENDLESS_LOOP:
        add_witness(telling,
                    hazard_add(telling->hazards, RULE_SPIN_WAIT, false, &endless,
                               alloc_format("a loop in kernel %s does not seem to end", kernel)),
                    "loop", &telling->incident->events[0], NULL);
        break;
    }
}

void incident_report(const struct kernel_code *code, const struct kernel_launch *launch,
                     const struct grid *grid, const struct execute_hazard *incident,
                     struct hazards *hazards)
{
    char *target = name_target(&incident->target);
    tell(&(struct telling){code, launch, grid, incident, hazards, target});
    hazards_drop_repeat(hazards);
    free(target);
}
