/* The report for people: what happened, where, to what, and what to do. */
#include "base/terminal.h"
#include "base/words.h"
#include "report/core/advice.h"
#include "report/core/proofs.h"
#include "report/core/summary.h"
#include "report/formats/formats.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum { MARGIN = 2, DETAIL_WIDTH = 55, PLACE_WIDTH = 20, MOST_FRAMES = 6, MOST_LIBRARY_FRAMES = 3 };

struct page {
    struct terminal out;
    char *folder;                /* the current one */
    size_t indent, actor_column; /* of the current finding */
};

/* The shorter of the path itself and the way to it from the current folder. */
static char *shorten_path(const char *path, const char *current)
{
    char *folder = alloc_string(current), *slash;
    GString *way = g_string_new(NULL);
    const char *below;
    while (!(below = words_path_below(path, folder)) && (slash = strrchr(folder, '/'))) {
        *slash = '\0';
        g_string_append(way, "../");
    }
    if (below && *folder && way->len + strlen(below) < strlen(path))
        g_string_append(way, below);
    else
        g_string_assign(way, path);
    free(folder);
    return g_string_free(way, FALSE);
}

static void print_place(struct page *page, const struct frame *frame)
{
    terminal_pad(&page->out, page->indent);
    bool has_line = frame->file && frame->line;
    char *name = has_line ? shorten_path(frame->file, page->folder) : frame_short_name(frame);
    if (has_line)
        terminal_print(&page->out, STYLE_CYAN, "%s:%" PRIu32, name, frame->line);
    else
        terminal_print(&page->out, STYLE_CYAN, "%s", name);
    free(name);
}

static void print_quotation(struct page *page, enum style style, const struct excerpt *excerpt)
{
    terminal_pad(&page->out, page->indent + MARGIN);
    terminal_print(&page->out, STYLE_DIM, "| ");
    terminal_clip(&page->out, style, excerpt_text(excerpt));
    terminal_end_line(&page->out);
}

static void print_frame(struct page *page, const struct frame *frame, bool is_quoted)
{
    print_place(page, frame);
    if (frame->function) {
        terminal_print(&page->out, STYLE_PLAIN, " in ");
        terminal_clip(&page->out, STYLE_PLAIN, frame->function);
    }
    terminal_end_line(&page->out);
    if (is_quoted && frame->excerpt)
        print_quotation(page, STYLE_DIM, frame->excerpt);
}

/* Takes over `remark`. */
static void print_remark(struct page *page, char *remark)
{
    terminal_pad(&page->out, page->indent);
    terminal_wrap(&page->out, STYLE_DIM, page->indent + MARGIN, remark);
    terminal_end_line(&page->out);
    free(remark);
}

/* The library frames between OpenCL and the user's code, as one line that names the way in. */
static void print_folded(struct page *page, const struct stack *stack)
{
    size_t count = 0;
    while (count < stack->count && !stack->frames[count].is_own && !stack->frames[count].is_script)
        count++;
    if (count == 0)
        return;
    bool is_called_by_script = stack_own_frame(stack, 0)->is_script;
    const struct frame *way_in = &stack->frames[is_called_by_script ? 0 : count - 1];
    const struct frame *caller = is_called_by_script ? NULL : &stack->frames[count];
    bool is_header = caller && way_in->file && g_strcmp0(way_in->module, caller->module) == 0;
    const char *home = is_header ? way_in->file : way_in->module;
    home = home ? words_file_name(home) : "generated code";
    if (way_in->function && caller && strlen(way_in->function) < DETAIL_WIDTH)
        print_remark(page, alloc_format("via %s in %s", way_in->function, home));
    else
        print_remark(page, alloc_format("via %s", home));
}

static void print_stack(struct page *page, const struct stack *stack, bool is_quoted)
{
    if (!stack_own_frame(stack, 0)) {
        for (size_t i = 0; i < stack->count && i < MOST_LIBRARY_FRAMES; i++)
            print_frame(page, &stack->frames[i], false);
        return;
    }
    const struct frame *frame, *leading = stack_leading_frame(stack);
    size_t count = 0;
    for (; (frame = stack_own_frame(stack, count)); count++)
        if (count < MOST_FRAMES)
            print_frame(page, frame, is_quoted && frame == leading);
    if (count > MOST_FRAMES)
        print_remark(page, alloc_format("and %zu more", count - MOST_FRAMES));
    print_folded(page, stack);
}

static void print_site_heading(struct page *page, const struct finding_site *site, bool has_time)
{
    struct terminal *out = &page->out;
    terminal_pad(out, MARGIN);
    terminal_print(out, STYLE_BOLD, "%s", site->role);
    bool is_call = !site_is_within_kernel(site);
    const char *detail = site_description(site);
    if (detail) {
        terminal_pad(out, page->indent);
        terminal_wrap(out, STYLE_PLAIN, page->indent, detail);
    }
    GString *actor = g_string_new(NULL);
    if (site->queue)
        g_string_append_printf(actor, "queue %" PRIu32 "%s", site->queue, site->thread ? ", " : "");
    if (site->thread)
        g_string_append_printf(actor, "thread %" PRIu32, site->thread);
    if (site->thread && has_time)
        g_string_append_printf(actor, " at %.3f ms", (double)site->time_ns / 1e6);
    if (actor->len && is_call) {
        size_t column = MIN(page->actor_column, out->width - actor->len);
        if (out->column + MARGIN + actor->len > out->width)
            terminal_end_line(out);
        terminal_pad(out, MAX(column, out->column + MARGIN));
        terminal_print(out, STYLE_DIM, "%s", actor->str);
    }
    g_string_free(actor, TRUE);
    if (detail || is_call)
        terminal_end_line(out);
}

static bool is_nearby_stack_of_use(const struct finding_site *site)
{
    const struct frame *own = stack_own_frame(site->stack, 0);
    const struct frame *nearby = stack_own_frame(site->nearby_stack, 0);
    if (!own || !nearby)
        return !own && site->nearby_stack->count;
    return !own->is_script && (g_strcmp0(own->function, nearby->function) != 0 ||
                               stack_own_frame(site->nearby_stack, 1));
}

static void print_kernel_line(struct page *page, const struct frame *source)
{
    print_place(page, source);
    size_t column = MAX(page->indent + PLACE_WIDTH, page->out.column + MARGIN);
    const char *code = source->excerpt ? excerpt_text(source->excerpt) : NULL;
    bool fits = code && column + words_width(code) <= page->out.width;
    if (fits) {
        terminal_pad(&page->out, column);
        terminal_print(&page->out, STYLE_PLAIN, "%s", code);
    }
    terminal_end_line(&page->out);
    if (code && !fits)
        print_quotation(page, STYLE_PLAIN, source->excerpt);
}

static void print_site(struct page *page, const struct finding_site *site, bool has_time)
{
    print_site_heading(page, site, has_time);
    if (site->source.line)
        print_kernel_line(page, &site->source);
    print_stack(page, site->stack, !site->source.excerpt);
    if (is_nearby_stack_of_use(site)) {
        print_remark(page, alloc_string("callers were not recorded; the thread's next launch:"));
        page->indent += MARGIN;
        print_stack(page, site->nearby_stack, false);
        page->indent -= MARGIN;
    }
}

/* Takes over `text`, which may be NULL. */
static void print_paragraph(struct page *page, size_t margin, enum style style, const char *label,
                            char *text)
{
    if (text && *text) {
        terminal_pad(&page->out, margin);
        terminal_print(&page->out, style, "%s", label);
        terminal_wrap(&page->out, STYLE_PLAIN, margin ? page->out.column : MARGIN, text);
        terminal_end_line(&page->out);
    }
    free(text);
}

/* The command stays on one line, so that it can be copied. */
static void print_proof(struct page *page, const struct report *report,
                        const struct finding *finding)
{
    print_paragraph(page, MARGIN, STYLE_CYAN, "proof: ", proofs_line(finding));
    if (!finding->proof.schedule)
        return;
    terminal_pad(&page->out, MARGIN);
    terminal_print(&page->out, STYLE_CYAN, "repeat: ");
    terminal_print(&page->out, STYLE_PLAIN, "CLRACE_FORCE=%s %s", finding->proof.schedule,
                   report->rerun);
    terminal_end_line(&page->out);
}

/* Ends the heading, and prints all below it. */
static void print_body(struct page *page, const struct report *report,
                       const struct finding *finding, bool has_times)
{
    struct terminal *out = &page->out;
    terminal_end_line(out);
    page->indent = 0;
    size_t detail_width = DETAIL_WIDTH;
    ARRAY_FOREACH (site, &finding->sites) {
        page->indent = MAX(page->indent, MARGIN + words_width(site->role) + MARGIN);
        detail_width = MAX(detail_width, site->detail ? words_width(site->detail) + MARGIN : 0);
    }
    page->actor_column = page->indent + detail_width;
    ARRAY_FOREACH (site, &finding->sites)
        print_site(page, site, has_times);
    print_paragraph(page, MARGIN, STYLE_PLAIN, "", summary_origins(finding));
    print_paragraph(page, MARGIN, STYLE_PLAIN, "", summary_explanation(report, finding));
    print_paragraph(page, MARGIN, STYLE_GREEN, "fix: ", advice_for(finding));
    print_proof(page, report, finding);
    terminal_end_line(out);
}

static void print_finding(struct page *page, const struct report *report,
                          const struct finding *finding)
{
    terminal_print(&page->out, finding->severity == SEVERITY_ERROR ? STYLE_RED : STYLE_YELLOW,
                   "%s:", severity_name(finding->severity));
    terminal_print(&page->out, STYLE_BOLD, " %s: %s", rule_name(finding->rule), finding->message);
    print_body(page, report, finding, rule_scope(finding->rule) == SCOPE_HOST_CALLS);
}

void text_write_finding(const struct finding *finding, const struct process *process, FILE *stream)
{
    struct page page = {.out = terminal_for(stream), .folder = g_get_current_dir()};
    struct report report = {.processes = {.items = (struct process *)process, .count = 1}};
    struct finding own = *finding;
    own.processes = (process_list){&own.process, 1, 1};
    char *text;
    size_t size;
    /* The program writes to the same stream. */
    page.out.stream = open_memstream(&text, &size);
    if (page.out.stream) {
        print_finding(&page, &report, &own);
        fclose(page.out.stream);
        fwrite(text, 1, size, stream);
        fflush(stream);
        free(text);
    }
    g_free(page.folder);
}

void text_write_summary(struct report *report, FILE *stream)
{
    struct page page = {.out = terminal_for(stream), .folder = g_get_current_dir()};
    ARRAY_FOREACH (remark, &report->remarks) {
        terminal_print(&page.out, STYLE_BOLD, "note: %s", remark->message);
        print_body(&page, report, remark, false);
    }
    g_free(page.folder);
    ARRAY_FOREACH (gap, &report->gaps)
        print_paragraph(&page, 0, STYLE_YELLOW, "not checked: ", summary_gap(gap));
    ARRAY_FOREACH (unused, &report->unused_suppressions) {
        terminal_print(&page.out, STYLE_BOLD, "unused suppression: ");
        terminal_print(&page.out, STYLE_PLAIN, "%s",
                       (char *)arena_keep(&report->arena, summary_unused(unused)));
        terminal_end_line(&page.out);
    }
    enum style style = report_count(report, SEVERITY_ERROR)           ? STYLE_RED
                       : report->findings.count || report->gaps.count ? STYLE_YELLOW
                                                                      : STYLE_GREEN;
    char *line = summary_line(report);
    terminal_print(&page.out, style, "clrace:");
    terminal_print(&page.out, STYLE_PLAIN, " %s", line);
    terminal_end_line(&page.out);
    free(line);
}

void text_write(struct report *report, FILE *stream)
{
    struct page page = {.out = terminal_for(stream), .folder = g_get_current_dir()};
    ARRAY_FOREACH (finding, &report->findings)
        if (finding->printed_on != stream)
            print_finding(&page, report, finding);
    ARRAY_FOREACH (finding, &report->withdrawn)
        print_paragraph(&page, 0, STYLE_GREEN, "withdrawn: ", proofs_withdrawal(finding));
    print_paragraph(&page, 0, STYLE_BOLD, "note: ", proofs_hint(report));
    for (size_t i = 0; (report->findings.count || report->remarks.count) && i < report->notes.count;
         i++)
        print_paragraph(&page, 0, STYLE_BOLD, "note: ", alloc_string(report->notes.items[i]));
    text_write_summary(report, stream);
    g_free(page.folder);
}
