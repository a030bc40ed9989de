#include "rules/kernel_findings.h"

#include "rules/wording.h"

#include <string.h>
#include <xxhash.h>

static enum severity severity_of(const struct kernel_hazard *hazard)
{
    return hazard->proven ? SEVERITY_ERROR : SEVERITY_WARNING;
}

void kernel_finding_describe(struct finding *finding, const struct kernel_hazard *hazard,
                             const char *kernel)
{
    finding->rule = hazard->rule;
    finding->severity = severity_of(hazard);
    finding->shape = hazard->shape;
    finding_explain(finding, hazard->message, hazard->explanation,
                    (struct fix){.kind = FIX_ADVICE, .subject = hazard->fix});
    for (size_t i = 0; i < hazard->witness_count; i++) {
        const struct kernel_witness *witness = &hazard->witnesses[i];
        finding_add_site(finding, (struct finding_site){.role = witness->role,
                                                        .detail = witness->detail,
                                                        .kernel = kernel,
                                                        .spot = witness->spot});
        finding_set_place(finding, witness->place);
    }
}

/* By the kernel's name, so that one built again with other options stays one finding. Contents and
 * flags belong to the object, whichever launch it is given to. */
static struct finding_key key_of(const struct command *command, const struct kernel_hazard *hazard,
                                 const struct memory *memory)
{
    const char *kernel = command->launch->name;
    bool blames_object = memory && (hazard->rule == RULE_UNINITIALIZED_READ ||
                                    hazard->rule == RULE_ACCESS_VIOLATION);
    uint32_t stack = blames_object           ? memory->object.created.stack
                     : hazard->blames_launch ? command->site.stack
                                             : 0;
    return (struct finding_key){
        hazard->rule, {stack}, XXH3_64bits_withSeed(kernel, strlen(kernel), hazard->bug)};
}

static void add_origin(struct findings *findings, struct finding *finding,
                       const struct unwritten_origin *origin)
{
    const char *source = origin->source     ? phrase_object(findings, &origin->source->object)
                         : origin->variable ? phrase(findings, "'%s'", origin->variable)
                                            : "private memory";
    finding_add_call(findings, finding, "copy",
                     phrase(findings, "%s brought them from %s, where nothing had written them",
                            origin->copy.function, source),
                     origin->copy);
    finding_set_place(finding, origin->place);
    if (origin->source)
        finding_add_object(findings, finding, &origin->source->object);
}

void kernel_finding_add(struct findings *findings, const struct command *command,
                        const struct kernel_hazard *hazard, const struct blamed_memory *blamed)
{
    const char *kernel = command->launch->name;
    struct finding_key key = key_of(command, hazard, blamed->memory);
    struct finding *finding =
        findings_add(findings, key, severity_of(hazard), command->site.time_ns);
    if (!finding)
        return;
    kernel_finding_describe(finding, hazard, kernel);
    ARRAY_FOREACH (site, &finding->sites) {
        site->call = finding_text(finding, command->site.function);
        site->thread = command->site.thread;
        site->time_ns = command->site.time_ns;
    }
    finding_add_command(findings, finding, "launch", command, NULL);
    if (blamed->memory)
        finding_add_object(findings, finding, &blamed->memory->object);
    if (blamed->origin.copy.function)
        add_origin(findings, finding, &blamed->origin);
}
