/* SARIF 2.1.0, for code-scanning services. */
#include "base/words.h"
#include "report/core/advice.h"
#include "report/core/fingerprint.h"
#include "report/core/manual.h"
#include "report/core/proofs.h"
#include "report/core/summary.h"
#include "report/formats/formats.h"
#include "report/formats/json.h"
#include "symbols/search.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

static const char root_id[] = "%SRCROOT%";

struct project {
    const char *root;
    struct file_search *search; /* in the root, for files that were compiled elsewhere */
    json_t *occurrences;        /* how often each fingerprint was given out */
};

static char *repository_above(const char *path)
{
    char *folder = alloc_string(path);
    for (char *slash = folder + strlen(folder); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        char *marker = alloc_format("%s/.git", folder);
        bool is_root = access(marker, F_OK) == 0;
        free(marker);
        if (is_root)
            return folder;
    }
    free(folder);
    return NULL;
}

static char *repository_of_sites(const struct report *report)
{
    ARRAY_FOREACH (finding, &report->findings) {
        for (size_t i = 0; i < finding->sites.count; i++) {
            const struct finding_site *site = &finding->sites.items[i];
            const struct frame *frame =
                site->stack->count ? stack_leading_frame(site->stack) : &site->source;
            if (frame->is_own && frame->path && *frame->path == '/')
                return repository_above(frame->path);
        }
    }
    return NULL;
}

static char *find_root(const struct report *report)
{
    char *current = realpath(".", NULL), *root = current ? repository_above(current) : NULL;
    root = root ? root : repository_of_sites(report);
    root = root ? root : alloc_string(current ? current : "");
    free(current);
    return root;
}

static json_t *make_uri(const char *before, const char *path, const char *after)
{
    char *escaped = g_uri_escape_string(path, "/", FALSE);
    json_t *uri = json_sprintf("%s%s%s", before, escaped, after);
    g_free(escaped);
    return uri;
}

/* A library's file must not be taken for one of the project's that has its name. */
static json_t *make_artifact(const struct project *project, const char *path, bool is_own)
{
    char *found = is_own ? search_source(project->search, path) : NULL;
    char *real = found ? realpath(found, NULL) : NULL;
    const char *best = real ? real : path;
    const char *relative = *best != '/' && is_own ? best : words_path_below(best, project->root);
    json_t *artifact =
        relative ? json_pack("{so ss}", "uri", make_uri("", relative, ""), "uriBaseId", root_id)
                 : json_pack("{so}", "uri", make_uri(*best == '/' ? "file://" : "", best, ""));
    free(real);
    free(found);
    return artifact;
}

/* Takes over `text`. Viewers would make a link of [text](target), and a placeholder of {0}. */
static json_t *make_message(char *text)
{
    GString *plain = g_string_new(text);
    g_string_replace(plain, "](", "] (", 0);
    g_string_replace(plain, "{", "{{", 0);
    g_string_replace(plain, "}", "}}", 0);
    free(text);
    return json_pack("{so}", "text", json_from_text(g_string_free(plain, FALSE)));
}

static bool names_a_file(const struct frame *frame)
{
    return frame && (frame->path || frame->module);
}

static json_t *make_location(const struct project *project, const struct frame *frame)
{
    json_t *location = json_object();
    const char *path = !frame ? NULL : frame->path ? frame->path : frame->module;
    if (path) {
        json_t *region = NULL;
        if (frame->file && frame->line)
            region = json_pack("{sI}", "startLine", (json_int_t)frame->line);
        json_object_set_new(location, "physicalLocation",
                            json_pack("{so so*}", "artifactLocation",
                                      make_artifact(project, path, frame->is_own), "region",
                                      region));
    }
    if (frame && frame->function)
        json_object_set_new(
            location, "logicalLocations",
            json_pack("[{ss ss}]", "fullyQualifiedName", frame->function, "kind", "function"));
    return location;
}

/* A kernel that the program holds as a string has no file to point at. */
static const struct frame *frame_of_site(const struct project *project,
                                         const struct finding *finding,
                                         const struct finding_site *site)
{
    const struct frame *host = stack_leading_frame(site->stack);
    for (size_t i = 0; !host && site_is_within_kernel(site) && i < finding->sites.count; i++)
        host = stack_leading_frame(finding->sites.items[i].stack);
    if (!site->source.line || (host && rule_scope(finding->rule) != SCOPE_KERNEL_CODE))
        return host;
    char *found = search_source(project->search, site->source.path);
    bool has_file = found != NULL;
    free(found);
    return has_file || !host ? &site->source : host;
}

static char *describe_site(const struct finding_site *site)
{
    char *text = summary_site(site);
    if (!site->source.line)
        return text;
    char *place = frame_short_name(&site->source);
    char *longer = alloc_format("%s (%s%s%s)", text, place, site->source.excerpt ? ": " : "",
                                site->source.excerpt ? excerpt_text(site->source.excerpt) : "");
    free(place);
    free(text);
    return longer;
}

static json_t *make_stack(const struct project *project, const struct finding_site *site)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < site->stack->count; i++) {
        const struct frame *frame = &site->stack->frames[i];
        json_array_append_new(
            frames,
            json_pack("{so* ss* sI}", "location",
                      names_a_file(frame) || frame->function ? make_location(project, frame) : NULL,
                      "module", frame->module ? words_file_name(frame->module) : NULL, "threadId",
                      (json_int_t)site->thread));
    }
    return json_pack("{so so}", "message", make_message(describe_site(site)), "frames", frames);
}

static json_t *make_fingerprint(json_t *occurrences, const struct finding *finding)
{
    char *hash = fingerprint_of(finding);
    json_int_t occurrence = json_integer_value(json_object_get(occurrences, hash)) + 1;
    json_object_set_new(occurrences, hash, json_integer(occurrence));
    json_t *fingerprint = json_sprintf("%.32s:%" JSON_INTEGER_FORMAT, hash, occurrence);
    free(hash);
    return fingerprint;
}

static char *describe_finding(const struct report *report, const struct finding *finding)
{
    GString *text = g_string_new(finding->message);
    g_string_append_c(text, '.');
    for (size_t i = 0; i < finding->sites.count; i++) {
        char *site = describe_site(&finding->sites.items[i]);
        g_string_append_printf(text, "\n%s", site);
        free(site);
    }
    char *explanation = summary_explanation(report, finding);
    if (*explanation)
        g_string_append_printf(text, "\n%s", explanation);
    free(explanation);
    char *advice = advice_for(finding);
    if (advice)
        g_string_append_printf(text, "\nFix: %s", advice);
    free(advice);
    char *proof = proofs_line(finding);
    if (proof)
        g_string_append_printf(text, "\nProof: %s", proof);
    if (finding->proof.schedule)
        g_string_append_printf(text, "\nRepeat it with CLRACE_FORCE=%s", finding->proof.schedule);
    free(proof);
    return g_string_free(text, FALSE);
}

static void prefer(const struct frame **best, const struct frame *frame)
{
    if (names_a_file(frame) && (!*best || (frame->is_own && !(*best)->is_own)))
        *best = frame;
}

/* Services show one location, and refuse a result without a file. It is the later side of the
 * missing edge, where the fix goes; or failing that, whatever is known of the user's code. */
static json_t *make_main_location(const struct project *project, const struct report *report,
                                  const struct finding *finding)
{
    const struct frame *best = NULL;
    prefer(&best, frame_of_site(project, finding, &finding->sites.items[finding->edge_to]));
    ARRAY_FOREACH (site, &finding->sites) {
        prefer(&best, frame_of_site(project, finding, site));
        prefer(&best, stack_leading_frame(site->nearby_stack));
    }
    ARRAY_FOREACH (origin, &finding->origins)
        prefer(&best, stack_leading_frame(origin->stack));
    const char *name =
        report->processes.count ? report->processes.items[finding->process].command : "";
    struct frame program = {.module = *name ? name : "program", .is_own = true};
    return make_location(project, best ? best : &program);
}

static json_t *make_site_locations(const struct project *project, const struct finding *finding)
{
    json_t *locations = json_array();
    for (size_t i = 0; i < finding->sites.count; i++) {
        const struct finding_site *site = &finding->sites.items[i];
        json_t *location = make_location(project, frame_of_site(project, finding, site));
        json_object_set_new(location, "id", json_from_unsigned(i + 1));
        json_object_set_new(location, "message", make_message(describe_site(site)));
        json_array_append_new(locations, location);
    }
    return locations;
}

static json_t *make_stacks(const struct project *project, const struct finding *finding)
{
    json_t *stacks = json_array();
    ARRAY_FOREACH (site, &finding->sites) {
        /* The schema wants the stacks of a result to differ. */
        json_t *stack = make_stack(project, site);
        bool is_wanted = site->stack->count > 0;
        for (size_t j = 0; j < json_array_size(stacks); j++)
            is_wanted &= !json_equal(stack, json_array_get(stacks, j));
        if (is_wanted)
            json_array_append(stacks, stack);
        json_decref(stack);
    }
    return stacks;
}

static json_t *make_result(struct project *project, const struct report *report,
                           const struct finding *finding)
{
    return json_pack(
        "{ss si ss so s[o] so so so s{so} s{ss* so*}}", "ruleId", rule_name(finding->rule),
        "ruleIndex", (int)finding->rule, "level", severity_name(finding->severity), "message",
        make_message(describe_finding(report, finding)), "locations",
        make_main_location(project, report, finding), "relatedLocations",
        make_site_locations(project, finding), "stacks", make_stacks(project, finding),
        "occurrenceCount", json_from_unsigned(MAX(finding->count, 1)), "partialFingerprints",
        "clrace/v1", make_fingerprint(project->occurrences, finding), "properties", "stop",
        finding->stop, "proof", json_from_proof(&finding->proof));
}

static json_t *make_driver(void)
{
    json_t *rules = json_array();
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        json_array_append_new(
            rules, json_pack("{ss so so s{so ss} s{ss} s{s[ss]}}", "id", rule_name(rule),
                             "shortDescription", make_message(manual_summary(rule)),
                             "fullDescription", make_message(manual_summary(rule)), "help", "text",
                             json_from_text(manual_plain_text(rule)), "markdown",
                             manual_markdown(rule), "defaultConfiguration", "level", "error",
                             "properties", "tags", "concurrency", "opencl"));
    return json_pack("{ss ss ss so}", "name", "clrace", "version", CLRACE_VERSION,
                     "semanticVersion", CLRACE_VERSION, "rules", rules);
}

static void notify(json_t *notifications, const char *level, const char *label, char *text)
{
    json_array_append_new(notifications,
                          json_pack("{ss so}", "level", level, "message",
                                    make_message(alloc_format("%s%s", label, text))));
    free(text);
}

/* A notification has no field for stacks. */
static json_t *make_remark(const struct project *project, const struct finding *remark)
{
    return json_pack("{ss so so s{so}}", "level", "note", "message",
                     make_message(summary_remark(remark)), "locations",
                     make_site_locations(project, remark), "properties", "stacks",
                     make_stacks(project, remark));
}

static json_t *make_invocation(const struct project *project, const struct report *report)
{
    json_t *notifications = json_array();
    ARRAY_FOREACH (gap, &report->gaps)
        notify(notifications, "warning", "Not checked: ", summary_gap(gap));
    ARRAY_FOREACH (unused, &report->unused_suppressions)
        notify(notifications, "note", "Unused suppression: ", summary_unused(unused));
    ARRAY_FOREACH (finding, &report->withdrawn)
        notify(notifications, "note", "Withdrawn: ", proofs_withdrawal(finding));
    ARRAY_FOREACH (remark, &report->remarks)
        json_array_append_new(notifications, make_remark(project, remark));
    ARRAY_FOREACH (note, &report->notes)
        notify(notifications, "note", "", alloc_string(*note));
    notify(notifications, "note", "", summary_line(report));
    return json_pack("{sb so}", "executionSuccessful", report->processes.count || report->subject,
                     "toolExecutionNotifications", notifications);
}

void sarif_write(struct report *report, FILE *stream)
{
    struct project project = {.root = arena_keep(&report->arena, find_root(report)),
                              .occurrences = json_object()};
    project.search = search_new(&project.root, 1);
    json_t *results = json_array();
    ARRAY_FOREACH (finding, &report->findings)
        json_array_append_new(results, make_result(&project, report, finding));
    const char *slash = g_str_has_suffix(project.root, "/") ? "" : "/";
    json_print(json_pack("{ss ss s[{s{so} s{s{so}} s[o] so}]}", "$schema",
                         "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                         "runs", "tool", "driver", make_driver(), "originalUriBaseIds", root_id,
                         "uri", make_uri("file://", project.root, slash), "invocations",
                         make_invocation(&project, report), "results", results),
               stream);
    json_decref(project.occurrences);
    search_free(project.search);
}
