#include "base/terminal.h"
#include "base/words.h"
#include "cli/commands/output.h"
#include "cli/commands/subcommand.h"

#include <string.h>

static const struct subcommand *const commands[] = {
    &run_command,  &prove_command,  &record_command,   &analyze_command, &lint_command,
    &dump_command, &source_command, &timeline_command, &explain_command,
};

static void print_overview(FILE *stream)
{
    fputs("clrace finds races and memory errors in OpenCL programs, with no rebuild.\n\n"
          "usage: clrace COMMAND [OPTIONS] ...\n"
          "       clrace run -- ./app arguments\n\n"
          "commands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'clrace COMMAND --help' lists a command's options; 'clrace --version' prints the "
          "version.\n",
          stream);
}

static void print_help(const struct subcommand *command)
{
    printf("usage: clrace %s [OPTIONS] %s\n\n", command->name, command->operands);
    struct terminal out = terminal_for(stdout);
    terminal_wrap(&out, STYLE_PLAIN, 0, command->description);
    fputs("\n\noptions:\n", stdout);
    options_print_help(command->options, stdout);
}

static const struct subcommand *find_command(const char *name)
{
    const char *names[COUNT_OF(commands) + 2] = {"--help", "--version"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        names[i + 2] = commands[i]->name;
    }
    const char *nearest = words_nearest(name, names, COUNT_OF(names));
    if (nearest)
        complain("unknown command '%s'; did you mean '%s'?", name, nearest);
    else if (strchr(name, '/'))
        complain("unknown command '%s'; to check a program, use 'clrace run -- %s'", name, name);
    else
        complain("unknown command '%s'; see 'clrace --help'", name);
    return NULL;
}

static int execute(const struct subcommand *command, char **words)
{
    int failure = command->starts_program ? STATUS_FAILED : STATUS_BAD_INPUT;
    alloc_failure_status = failure;
    struct options options;
    struct syntax syntax = {command->name, command->options, command->starts_program};
    char *error = options_parse(&options, &syntax, words);
    size_t count = options.operands.count;
    if (!error && !options.wants_help &&
        (count < command->least_operands || count > command->most_operands))
        error = alloc_format("too %s arguments; usage: clrace %s [OPTIONS] %s",
                             count < command->least_operands ? "few" : "many", command->name,
                             command->operands);
    int status = STATUS_CLEAN;
    if (complain_of(error))
        status = failure;
    else if (options.wants_help)
        print_help(command);
    else
        status = command->run(&options);
    options_free(&options);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("clrace " CLRACE_VERSION);
        return STATUS_CLEAN;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                      strcmp(argv[1], "help") == 0;
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return STATUS_CLEAN;
    }
    const struct subcommand *command = find_command(argv[wants_help ? 2 : 1]);
    if (!command)
        return STATUS_BAD_INPUT;
    if (!wants_help)
        return execute(command, argv + 2);
    print_help(command);
    return STATUS_CLEAN;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (status == STATUS_CLEAN && !output_finish(&(struct output){.stream = stdout}))
        return STATUS_BAD_INPUT;
    return status;
}
