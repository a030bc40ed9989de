/* The dynamic symbols of a loaded module. */
#ifndef CLRACE_SYNC_SYMBOLS_H
#define CLRACE_SYNC_SYMBOLS_H

#include <link.h>
#include <stdbool.h>

struct symbols {
    uintptr_t bias;
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * table;
    const char *strings, *soname;
    const uint32_t *gnu_hash, *sysv_hash;
    const ElfW(Versym) * versions;
    const ElfW(Verdef) * version_definitions;
};

/* False if the module has none. */
bool symbols_read(struct symbols *symbols, const struct dl_phdr_info *module);
/* The function of that name and version, or the default one if `version` is NULL. */
void *symbols_find(const struct symbols *symbols, const char *name, const char *version,
                   bool accepts_unversioned);
bool symbols_need(const struct symbols *symbols, const char *soname);

#endif
