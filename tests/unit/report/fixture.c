#include "fixture.h"

#include "symbols/own_code.h"

#include <glib.h>
#include <unistd.h>

static struct arena arena;
static ARRAY(const char *) files;
static char *folder;

char *fixture_text(const char *text)
{
    return arena_keep(&arena, alloc_string(text));
}

static struct frame parse_frame(const char *text)
{
    const char *code = strstr(text, " = ");
    text = code ? arena_keep(&arena, g_strndup(text, (size_t)(code - text))) : text;
    char function[100], file[100], module[100] = "/home/app", line[12];
    assert_true(sscanf(text, " %99s %99[^:]:%11s %99s", function, file, line, module) >= 3);
    struct frame frame = {.function = fixture_text(function),
                          .file = fixture_text(file),
                          .line = (uint32_t)strtoul(line, NULL, 10),
                          .is_script = g_str_has_suffix(file, ".py")};
    frame.path = frame.file;
    if (code)
        frame.excerpt =
            excerpt_from_text(&arena, code + strlen(" = "), strlen(code) - strlen(" = "), 1);
    frame.module = frame.is_script ? NULL : fixture_text(module);
    frame_classify(&frame);
    return frame;
}

const struct stack *fixture_stack(const char *frames)
{
    bool caller_only = *frames == '^';
    char **texts = g_strsplit(frames + caller_only, ",", -1);
    size_t count = g_strv_length(texts);
    struct frame *parsed = arena_keep(&arena, alloc_zeroed(count, sizeof *parsed));
    for (size_t i = 0; i < count; i++)
        parsed[i] = parse_frame(texts[i]);
    g_strfreev(texts);
    struct stack *stack = arena_keep(&arena, NEW(struct stack));
    *stack = (struct stack){.frames = parsed, .count = count, .caller_only = caller_only};
    return stack;
}

struct finding fixture_race(const char *write_stack, const char *read_stack)
{
    struct finding finding = {.rule = RULE_MEMORY_RACE,
                              .severity = SEVERITY_ERROR,
                              .count = 1,
                              .message = "a read can overtake the write it depends on",
                              .edge_to = 1};
    finding_add_site(&finding, (struct finding_site){.role = "write",
                                                     .call = "clEnqueueNDRangeKernel",
                                                     .thread = 4711,
                                                     .queue = 1,
                                                     .time_ns = 1000,
                                                     .stack = fixture_stack(write_stack)});
    finding_add_site(&finding, (struct finding_site){.role = "read",
                                                     .call = "clEnqueueReadBuffer",
                                                     .thread = 4711,
                                                     .queue = 2,
                                                     .time_ns = 2000,
                                                     .stack = fixture_stack(read_stack)});
    return finding;
}

void fixture_add(struct report *report, struct finding finding, int32_t rank)
{
    struct verdict verdict = {0};
    ARRAY_PUSH(&verdict.findings, finding);
    struct process process = {"absent.clrace", "host", "./app", (uint32_t)(100 + rank),
                              .rank = rank};
    struct report alone = {0};
    report_add_verdict(&alone, &verdict, &process);
    report_absorb(report, &alone);
}

const char *fixture_write(report_writer *write, struct report *report)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    write(report, stream);
    assert_int_equal(fclose(stream), 0);
    return arena_keep(&arena, text);
}

static void remove_files(void)
{
    ARRAY_FOREACH (path, &files)
        unlink(*path);
    rmdir(folder);
}

const char *fixture_file(const char *name, const char *contents)
{
    if (!folder) {
        folder = g_dir_make_tmp("clrace-test-XXXXXX", NULL);
        assert_non_null(folder);
        atexit(remove_files);
    }
    const char *path = arena_keep(&arena, g_build_filename(folder, name, NULL));
    ARRAY_PUSH(&files, path);
    assert_true(!contents || g_file_set_contents(path, contents, -1, NULL));
    return path;
}
