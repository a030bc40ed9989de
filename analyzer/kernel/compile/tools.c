#include "kernel/compile/tools.h"

#include "kernel/compile/sandbox.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MAX_QUOTED = 300 };

static const char *const tool_names[] = {"clang", "llvm-spirv", "clrace-lower"};

bool obstacle_set(struct obstacle *obstacle, const char *remedy, const char *format, ...)
{
    if (obstacle->reason)
        return false;
    va_list arguments;
    va_start(arguments, format);
    obstacle->reason = alloc_vformat(format, arguments);
    va_end(arguments);
    obstacle->remedy = alloc_string(remedy);
    return false;
}

void obstacle_free(struct obstacle *obstacle)
{
    free(obstacle->reason);
    free(obstacle->remedy);
    free(obstacle->diagnostics);
    *obstacle = (struct obstacle){0};
}

static bool no_room(struct obstacle *obstacle)
{
    return obstacle_set(obstacle, "set TMPDIR to a folder that can be written",
                        "the program could not be written to a temporary folder (%s)",
                        strerror(errno));
}

char *tools_open(struct obstacle *obstacle)
{
    if (!CLRACE_LLVM_MAJOR) {
        obstacle_set(obstacle, "install LLVM and clang, 15 to 19, and build clrace again",
                     "this clrace was built without LLVM");
        return NULL;
    }
    char *folder = sandbox_open();
    if (!folder)
        no_room(obstacle);
    return folder;
}

bool tools_write(const char *folder, const char *name, struct text text, struct obstacle *obstacle)
{
    return sandbox_write(folder, name, text) || no_room(obstacle);
}

/* Like the layer, clrace-lower is found relative to the executable. The tests lie elsewhere in the
 * build tree, which only they may rely on. */
static void list_lower_paths(strings *paths)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return;
    *strrchr(self, '/') = '\0';
    strings_add(paths, "%s/%s/clrace-lower", self, CLRACE_LOWER_INSTALLED);
    strings_add(paths, "%s/../libexec/clrace/clrace-lower", self);
    if (g_str_has_prefix(self, CLRACE_BUILD_TREE "/"))
        strings_add(paths, "%s/libexec/clrace/clrace-lower", CLRACE_BUILD_TREE);
    free(self);
}

/* LLVM reads only the bitcode of its own release and earlier ones, so the tools must match it. */
static void list_llvm_paths(strings *paths, const char *name)
{
    strings_add(paths, "%s/%s", CLRACE_LLVM_TOOLS, name);
    strings_add(paths, "/usr/bin/%s-%d", name, CLRACE_LLVM_MAJOR);
    char *versioned = alloc_format("%s-%d", name, CLRACE_LLVM_MAJOR);
    char *on_path = g_find_program_in_path(versioned);
    if (on_path)
        ARRAY_PUSH(paths, on_path);
    free(versioned);
}

static char *find_tool(enum tool tool)
{
    strings paths = {0};
    if (tool == TOOL_LOWER)
        list_lower_paths(&paths);
    else
        list_llvm_paths(&paths, tool_names[tool]);
    char *found = NULL;
    ARRAY_FOREACH (path, &paths)
        if (!found && access(*path, X_OK) == 0)
            found = alloc_string(*path);
    strings_free(&paths);
    return found;
}

static void explain_refusal(enum tool tool, const char *messages, struct obstacle *obstacle)
{
    const char *error = strstr(messages, "error: "), *line = error ? error : messages;
    while (line > messages && line[-1] != '\n')
        line--;
    line += line == error ? strlen("error: ") : 0;
    int size = strcspn(line, "\n") < MAX_QUOTED ? (int)strcspn(line, "\n") : MAX_QUOTED;
    if (tool == TOOL_CLANG)
        obstacle_set(obstacle,
                     strstr(messages, "file not found")
                         ? "name the folder that holds the file with --search-path"
                         : "keep the program to standard OpenCL C, which clang accepts",
                     "clang cannot compile the program (%.*s)", size, line);
    else if (tool == TOOL_SPIRV)
        obstacle_set(obstacle, "build the program from source, or clrace with a newer LLVM",
                     "llvm-spirv cannot read the program (%.*s)", size, line);
    else
        obstacle_set(obstacle, "check this kernel by other means, such as Oclgrind",
                     "the kernel's code cannot be followed (%.*s)", size, line);
    if (!obstacle->diagnostics)
        obstacle->diagnostics = alloc_string(messages);
}

static void explain(enum tool tool, enum sandbox_outcome outcome, const char *messages,
                    struct obstacle *obstacle)
{
    const char *name = tool_names[tool];
    if (outcome == SANDBOX_NO_TOOL) {
        char *remedy = tool == TOOL_LOWER
                           ? alloc_format("install clrace again, and LLVM %d", CLRACE_LLVM_MAJOR)
                           : alloc_format("install %s-%d", name, CLRACE_LLVM_MAJOR);
        obstacle_set(obstacle, remedy, "%s is not installed", name);
        free(remedy);
    } else if (outcome == SANDBOX_STOPPED) {
        obstacle_set(obstacle, "split the program, and include only regular files",
                     "%s did not finish the program in time", name);
    } else if (outcome == SANDBOX_FAILED && *messages && !strstr(messages, "out of memory")) {
        explain_refusal(tool, messages, obstacle);
    } else {
        obstacle_set(obstacle, "split the program, or check it by other means",
                     "%s crashed or ran out of memory on the program", name);
    }
}

struct text tools_run(enum tool tool, const char *folder, const strings *arguments,
                      struct obstacle *obstacle)
{
    strings command = {0};
    ARRAY_PUSH(&command, find_tool(tool));
    ARRAY_FOREACH (argument, arguments)
        ARRAY_PUSH(&command, *argument);
    struct text messages = {0}, output = {0};
    enum sandbox_outcome outcome =
        command.items[0] ? sandbox_run(folder, &command, &messages) : SANDBOX_NO_TOOL;
    if (outcome == SANDBOX_DONE)
        output = sandbox_read(folder, "output");
    if (!output.data)
        explain(tool, outcome, messages.data, obstacle);
    free(messages.data);
    free(command.items[0]);
    ARRAY_FREE(&command);
    return output;
}
