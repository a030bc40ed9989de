#include "kernel/compile/tools.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MAX_MEMORY = 1024 << 20, MAX_SECONDS = 600 };

static const char *const tool_names[] = {"clang", "llvm-spirv", "clrace-lower"};

/* Frees the list. */
static char *first_executable(strings *paths)
{
    char *found = NULL;
    ARRAY_FOREACH (path, paths)
        if (!found && access(*path, X_OK) == 0)
            found = alloc_string(*path);
    strings_free(paths);
    return found;
}

/* Like the layer, a helper is found relative to the executable. The tests lie elsewhere in the
 * build tree, which only they may rely on. */
char *tools_path(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return NULL;
    *strrchr(self, '/') = '\0';
    strings paths = {0};
    strings_add(&paths, "%s/%s/%s", self, CLRACE_HELPERS_INSTALLED, name);
    strings_add(&paths, "%s/../libexec/clrace/%s", self, name);
    if (g_str_has_prefix(self, CLRACE_BUILD_TREE "/"))
        strings_add(&paths, "%s/libexec/clrace/%s", CLRACE_BUILD_TREE, name);
    free(self);
    return first_executable(&paths);
}

/* LLVM reads only the bitcode of its own release and earlier ones, so the tools must match it. */
static char *llvm_path(const char *name)
{
    strings paths = {0};
    strings_add(&paths, "%s/%s", CLRACE_LLVM_TOOLS, name);
    strings_add(&paths, "/usr/bin/%s-%d", name, CLRACE_LLVM_MAJOR);
    char *versioned = alloc_format("%s-%d", name, CLRACE_LLVM_MAJOR);
    char *on_path = g_find_program_in_path(versioned);
    if (on_path)
        ARRAY_PUSH(&paths, on_path);
    free(versioned);
    return first_executable(&paths);
}

static char *find_tool(enum tool tool)
{
    if (!CLRACE_LLVM_MAJOR)
        return NULL;
    return tool == TOOL_LOWER ? tools_path(tool_names[tool]) : llvm_path(tool_names[tool]);
}

struct sandbox_result tools_run(enum tool tool, const strings *arguments, struct text input)
{
    char *path = find_tool(tool);
    struct sandbox_result result =
        sandbox_run(&(struct sandbox_job){path, arguments, input, NULL, MAX_MEMORY, MAX_SECONDS});
    free(path);
    return result;
}

GChecksum *tools_begin_key(enum tool tool)
{
    char *path = find_tool(tool);
    struct stat status = {0};
    if (path)
        stat(path, &status);
    GChecksum *digest = g_checksum_new(CACHE_DIGEST);
    cache_digest(digest, CLRACE_VERSION, sizeof CLRACE_VERSION);
    cache_digest(digest, path, path ? strlen(path) : 0);
    cache_digest(digest, &status.st_size, sizeof status.st_size);
    cache_digest(digest, &status.st_mtim, sizeof status.st_mtim);
    free(path);
    return digest;
}

static bool is_refusal(struct tool_result result)
{
    return result.outcome == SANDBOX_FAILED && result.text.size &&
           !strstr(result.text.data, "out of memory");
}

/* An entry is the text, and the outcome as one byte. */
struct tool_result tools_recall(struct cache_key key)
{
    struct tool_result result = {.text = cache_get(CACHE_RESULTS, key)};
    if (result.text.size) {
        char *last = &result.text.data[--result.text.size];
        result.outcome = *last == SANDBOX_DONE ? SANDBOX_DONE : SANDBOX_FAILED;
        *last = '\0';
    }
    return result;
}

void tools_remember(struct cache_key key, struct tool_result result)
{
    if (result.outcome != SANDBOX_DONE && !is_refusal(result))
        return;
    struct text entry = text_copy(result.text.data, result.text.size + 1);
    entry.data[result.text.size] = (char)result.outcome;
    cache_put(CACHE_RESULTS, key, entry);
    free(entry.data);
}

static struct tool_result run_afresh(enum tool tool, const strings *arguments, struct text input)
{
    struct sandbox_result result = tools_run(tool, arguments, input);
    bool is_done = result.outcome == SANDBOX_DONE;
    struct text kept = is_done ? result.output : result.messages;
    struct tool_result copy = {result.outcome, text_copy(kept.data, kept.size)};
    sandbox_result_free(&result);
    return copy;
}

struct tool_result tools_run_once(enum tool tool, const strings *arguments, struct text input,
                                  bool caches)
{
    if (!caches)
        return run_afresh(tool, arguments, input);
    GChecksum *digest = tools_begin_key(tool);
    ARRAY_FOREACH (argument, arguments)
        cache_digest(digest, *argument, strlen(*argument));
    cache_digest(digest, input.data, input.size);
    struct cache_key key = cache_key_of(digest);
    int lock = cache_lock(key);
    struct tool_result result = tools_recall(key);
    if (!result.text.data) {
        result = run_afresh(tool, arguments, input);
        tools_remember(key, result);
    }
    cache_unlock(lock);
    return result;
}

static void explain_absence(enum tool tool, struct obstacle *obstacle)
{
    if (!CLRACE_LLVM_MAJOR)
        obstacle_set(obstacle, "install LLVM and clang, 15 to 19, and build clrace again",
                     "this clrace was built without LLVM");
    char *remedy = tool == TOOL_LOWER
                       ? alloc_format("install clrace again, and LLVM %d", CLRACE_LLVM_MAJOR)
                       : alloc_format("install %s-%d", tool_names[tool], CLRACE_LLVM_MAJOR);
    obstacle_set(obstacle, remedy, "%s is not installed", tool_names[tool]);
    free(remedy);
}

struct text tools_output(enum tool tool, struct tool_result result, struct obstacle *obstacle)
{
    static const char *const refusals[][2] = {
        [TOOL_CLANG] = {"keep the program to standard OpenCL C, which clang accepts",
                        "clang cannot compile the program"},
        [TOOL_SPIRV] = {"build the program from source, or clrace with a newer LLVM",
                        "llvm-spirv cannot read the program"},
        [TOOL_LOWER] = {"check this kernel by other means, such as Oclgrind",
                        "the kernel's code cannot be followed"}};
    if (result.outcome == SANDBOX_DONE)
        return result.text;
    if (result.outcome == SANDBOX_NO_TOOL)
        explain_absence(tool, obstacle);
    else if (result.outcome == SANDBOX_STOPPED)
        obstacle_set(obstacle, "split the program", "%s did not finish the program in time",
                     tool_names[tool]);
    else if (is_refusal(result))
        obstacle_quote(obstacle, refusals[tool][0], refusals[tool][1], result.text.data);
    else
        obstacle_set(obstacle, "split the program, or check it by other means",
                     "%s crashed or ran out of memory on the program", tool_names[tool]);
    free(result.text.data);
    return (struct text){0};
}
