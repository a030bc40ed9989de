#include "cli/process/executable.h"

#include "base/files.h"

#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>
#include <sys/xattr.h>

struct linkage {
    bool is_binary, is_dynamic;
    unsigned machine, word_class;
};

static struct linkage read_linkage(const char *path)
{
    struct linkage linkage = {0};
    int file = files_open_regular(path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header)) {
        linkage = (struct linkage){true, false, header.e_machine, header.e_ident[EI_CLASS]};
        GElf_Phdr segment;
        for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
            linkage.is_dynamic |= segment.p_type == PT_INTERP;
    }
    elf_end(elf);
    close(file);
    return linkage;
}

/* The dynamic linker then ignores LD_PRELOAD, and removes it for the children too. */
static bool gains_rights(const char *path, const struct launcher_message *starter)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    uid_t user = status.st_mode & S_ISUID ? status.st_uid : starter->effective_user;
    gid_t group = status.st_mode & S_ISGID ? status.st_gid : starter->effective_group;
    return user != starter->user || group != starter->group ||
           (starter->user != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

struct preload_obstacle executable_obstacle(const char *path,
                                            const struct launcher_message *starter)
{
    static struct linkage own;
    if (!own.is_binary)
        own = read_linkage("/proc/self/exe");
    if (!starter->can_read_layer)
        return (struct preload_obstacle){"it cannot read libclrace.so", true};
    if (gains_rights(path, starter))
        return (struct preload_obstacle){"it is set-uid or gains rights in another way", true};
    struct linkage linkage = read_linkage(path);
    if (linkage.is_binary && !linkage.is_dynamic)
        return (struct preload_obstacle){"it is linked statically", false};
    if (linkage.is_binary &&
        (linkage.machine != own.machine || linkage.word_class != own.word_class))
        return (struct preload_obstacle){"it is built for another kind of processor", false};
    return (struct preload_obstacle){0};
}

static bool names_opencl(const char *path)
{
    static const char *const signs[] = {"libOpenCL", "clGetPlatformIDs", "clCreateContext"};
    GMappedFile *file = g_mapped_file_new(path, FALSE, NULL);
    bool is_named = false;
    for (size_t i = 0; file && i < G_N_ELEMENTS(signs) && !is_named; i++)
        is_named = memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                          signs[i], strlen(signs[i])) != NULL;
    g_clear_pointer(&file, g_mapped_file_unref);
    return is_named;
}

static bool needs_opencl_library(const char *path)
{
    char *real = realpath(path, NULL), *libraries = NULL;
    if (real)
        g_spawn_sync(NULL, (char *[]){(char[]){"ldd"}, real, NULL}, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &libraries, NULL,
                     NULL, NULL);
    bool needs = libraries && strstr(libraries, "libOpenCL");
    g_free(libraries);
    free(real);
    return needs;
}

bool executable_uses_opencl(const char *path)
{
    struct linkage linkage = read_linkage(path);
    return linkage.is_binary &&
           (names_opencl(path) || (linkage.is_dynamic && needs_opencl_library(path)));
}
