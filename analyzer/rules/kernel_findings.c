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

/* By the kernel's name, so that one built again with other options stays one finding. */
static struct finding_key key_of(const struct command *command, const struct kernel_hazard *hazard)
{
    const char *kernel = command->launch->name;
    return (struct finding_key){hazard->rule,
                                {hazard->blames_launch ? command->site.stack : 0},
                                XXH3_64bits_withSeed(kernel, strlen(kernel), hazard->bug)};
}

void kernel_finding_add(struct findings *findings, const struct command *command,
                        const struct kernel_hazard *hazard, const struct blamed_memory *blamed)
{
    const char *kernel = command->launch->name;
    struct finding_key key = key_of(command, hazard);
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
    if (!blamed->origin.source)
        return;
    const struct object *source = &blamed->origin.source->object;
    finding_add_call(findings, finding, "copy",
                     phrase(findings, "%s brought them from %s, where nothing had written them",
                            blamed->origin.copy.function, phrase_object(findings, source)),
                     blamed->origin.copy);
    finding_add_object(findings, finding, source);
}
