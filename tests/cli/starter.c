/* starter WAY PROGRAM ARGUMENT: starts the program that way, with an environment of two variables,
 * and exits with its status. It is also built statically.
 * starter vector: fails unless the auxiliary vector follows the environment. */
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *way;

static bool is(const char *name)
{
    return strcmp(way, name) == 0;
}

static void replace_process(char **words, char **environment)
{
    if (is("execve"))
        execve(words[0], words, environment);
    if (is("execvpe"))
        execvpe(words[0], words, environment);
    if (is("execle"))
        execle(words[0], words[0], words[1], NULL, environment);
    if (is("execveat"))
        execveat(AT_FDCWD, words[0], words, environment, 0);
    if (is("fexecve"))
        fexecve(open(words[0], O_RDONLY), words, environment);
    if (is("keeping"))
        execv(words[0], words);
}

static int start_with_own_environment(char **words)
{
    char command[4096];
    snprintf(command, sizeof command, "'%s' '%s'", words[0], words[1]);
    if (is("execv"))
        execv(words[0], words);
    if (is("execvp"))
        execvp(words[0], words);
    if (is("execl"))
        execl(words[0], words[0], words[1], NULL);
    if (is("execlp"))
        execlp(words[0], words[0], words[1], NULL);
    if (is("system"))
        return system(command);         /* NOLINT(cert-env33-c) */
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c) */
    for (int byte; output && (byte = getc(output)) != EOF;)
        putchar(byte);
    return output ? pclose(output) : -1;
}

/* The way in which Go's runtime learns the page size. */
static bool leads_to_page_size(char **environment)
{
    while (*environment)
        environment++;
    for (const unsigned long *pair = (void *)(environment + 1); pair[0] != AT_NULL; pair += 2)
        if (pair[0] == AT_PAGESZ)
            return pair[1] == getauxval(AT_PAGESZ);
    return false;
}

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], "vector") == 0)
        return !leads_to_page_size(arguments + count + 1) || !leads_to_page_size(environ);
    if (count != 4)
        return 2;
    way = arguments[1];
    static char vendors[4096], preload[] = "LD_PRELOAD=libm.so.6";
    static char *environment[] = {vendors, preload, NULL};
    snprintf(vendors, sizeof vendors, "OCL_ICD_VENDORS=%s", getenv("OCL_ICD_VENDORS"));
    char **words = arguments + 2;
    replace_process(words, environment);
    pid_t child = 0;
    if (is("posix_spawn"))
        posix_spawn(&child, words[0], NULL, NULL, words, environment);
    if (is("posix_spawnp"))
        posix_spawnp(&child, words[0], NULL, NULL, words, environment);
    if (is("vfork") && !(child = vfork())) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        execve(words[0], words, environment);
        _exit(127);
    }
    int status = -1;
    if (child) {
        waitpid(child, &status, 0);
    } else {
        environ = environment;
        status = start_with_own_environment(words);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 3;
}
