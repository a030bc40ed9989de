#include "cli/commands/inspection.h"
#include "cli/commands/subcommand.h"
#include "cli/prove/prover.h"

#include <glib.h>

enum { DEFAULT_MOST_RUNS = 100, DEFAULT_MOST_SECONDS = 600, DEFAULT_TIME_FACTOR = 30 };

static char *quote_command(const char *const *words)
{
    GString *line = g_string_new("clrace run --");
    for (; *words; words++) {
        bool is_plain = g_regex_match_simple("\\A[\\w./=:,+@%-]+\\z", *words, G_REGEX_RAW, 0);
        char *quoted = g_shell_quote(*words);
        g_string_append_printf(line, " %s", is_plain ? *words : quoted);
        g_free(quoted);
    }
    return g_string_free(line, FALSE);
}

static struct trial_bench make_bench(const struct inspection *inspection, struct input *input)
{
    const struct options *options = inspection->delivery.options;
    double first_run_s = inspection->recording.seconds;
    double seconds = options->most_seconds > 0
                         ? options->most_seconds
                         : MAX(DEFAULT_MOST_SECONDS, DEFAULT_TIME_FACTOR * first_run_s);
    return (struct trial_bench){
        .plan = inspection->plan,
        .input = input,
        .analysis = {.findings.keeps_encounters = true,
                     .kernels = {.search_paths = options->search_paths.items,
                                 .search_path_count = options->search_paths.count,
                                 .follows_the_run = true,
                                 .asks_drivers = true,
                                 .caches = true}},
        .first_run_s = first_run_s,
        .first_ending = inspection->recording.ending,
        .first_run_was_cut = !traces_have_exited(&inspection->recording.traces),
        .most_runs = options->most_runs ? options->most_runs : DEFAULT_MOST_RUNS,
        .deadline_us = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC)};
}

static int prove(const struct options *given)
{
    struct options options = *given;
    options.keeps_encounters = true;
    struct input input;
    if (!input_open(&input))
        return STATUS_FAILED;
    options.plan.input = input.first;
    struct inspection inspection;
    int status = STATUS_FAILED;
    if (inspection_open(&inspection, &options) && inspection_run(&inspection)) {
        struct report *report = &inspection.report;
        char *command = quote_command(options.plan.arguments);
        report->rerun = arena_text(&report->arena, command);
        free(command);
        child_catch_interrupts();
        struct trial_bench bench = make_bench(&inspection, &input);
        inspection.recording.has_failed |= !prover_run(&bench, report, options.chosen_finding);
        status = inspection_finish(&inspection);
    }
    input_close(&input);
    return status;
}

const struct subcommand prove_command = {
    .name = "prove",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "run a program, then make each race that it has happen",
    .description =
        "Does as 'run', and then runs the program again for each finding about order, to force the "
        "other order. A finding whose other order runs is an error, and comes with a value of "
        "CLRACE_FORCE that repeats it. One whose other order cannot happen is withdrawn. The "
        "further "
        "runs get the same standard input, and their output is only compared.",
    .options = OPTIONS_OF_LAUNCHES | OPTIONS_OF_REPORTS | OPTIONS_OF_PROOFS | OPTION_SEARCH_PATH,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .starts_program = true,
    .run = prove,
};
