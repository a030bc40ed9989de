#include "sync/symbols.h"

#include <string.h>

enum { VERSION_IS_HIDDEN = 0x8000, BLOOM_WORD = sizeof(ElfW(Addr)) / sizeof(uint32_t) };

static const ElfW(Dyn) * find_entry(const struct symbols *symbols, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = symbols->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

/* The dynamic linker has added the bias to some entries and not to others. */
static const void *find_table(const struct symbols *symbols, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = find_entry(symbols, tag);
    if (!entry)
        return NULL;
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(address < symbols->bias ? address + symbols->bias : address);
}

bool symbols_read(struct symbols *symbols, const struct dl_phdr_info *module)
{
    *symbols = (struct symbols){.bias = module->dlpi_addr, .soname = module->dlpi_name};
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            symbols->dynamic = (const void *)(symbols->bias + module->dlpi_phdr[i].p_vaddr);
    if (!symbols->dynamic)
        return false;
    symbols->table = find_table(symbols, DT_SYMTAB);
    symbols->strings = find_table(symbols, DT_STRTAB);
    symbols->gnu_hash = find_table(symbols, DT_GNU_HASH);
    symbols->sysv_hash = find_table(symbols, DT_HASH);
    symbols->versions = find_table(symbols, DT_VERSYM);
    symbols->version_definitions = find_table(symbols, DT_VERDEF);
    const ElfW(Dyn) *soname = find_entry(symbols, DT_SONAME);
    if (soname && symbols->strings)
        symbols->soname = symbols->strings + soname->d_un.d_val;
    return symbols->table && symbols->strings;
}

/* The indices that the hash table gives for the name; with only a System V table, all. */
static void find_candidates(const struct symbols *symbols, const char *name, uint32_t *first,
                            uint32_t *end)
{
    const uint32_t *header = symbols->gnu_hash;
    *first = 0;
    *end = !header && symbols->sysv_hash ? symbols->sysv_hash[1] : 0;
    if (!header || !header[0])
        return;
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    const uint32_t *buckets = header + 4 + header[2] * BLOOM_WORD, *chains = buckets + header[0];
    *first = *end = buckets[hash % header[0]];
    while (*first && !(chains[(*end)++ - header[1]] & 1))
        ;
}

static const char *version_name(const struct symbols *symbols, unsigned index)
{
    const ElfW(Verdef) *definition = symbols->version_definitions;
    while (definition && definition->vd_ndx != index)
        definition = definition->vd_next
                         ? (const void *)((const char *)definition + definition->vd_next)
                         : NULL;
    if (!definition)
        return "";
    const ElfW(Verdaux) *name = (const void *)((const char *)definition + definition->vd_aux);
    return symbols->strings + name->vda_name;
}

void *symbols_find(const struct symbols *symbols, const char *name, const char *version,
                   bool accepts_unversioned)
{
    uint32_t index, end;
    for (find_candidates(symbols, name, &index, &end); index < end; index++) {
        const ElfW(Sym) *symbol = &symbols->table[index];
        if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
            strcmp(symbols->strings + symbol->st_name, name) != 0)
            continue;
        unsigned tag = symbols->versions ? symbols->versions[index] : VER_NDX_GLOBAL;
        unsigned number = tag % VERSION_IS_HIDDEN;
        bool fits = !version ? tag == number
                    : number <= VER_NDX_GLOBAL
                        ? accepts_unversioned
                        : strcmp(version_name(symbols, number), version) == 0;
        if (fits)
            return (void *)(symbols->bias + symbol->st_value);
    }
    return NULL;
}

bool symbols_need(const struct symbols *symbols, const char *soname)
{
    for (const ElfW(Dyn) *entry = symbols->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(symbols->strings + entry->d_un.d_val, soname) == 0)
            return true;
    return false;
}
