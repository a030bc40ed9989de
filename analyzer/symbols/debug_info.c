#include "symbols/debug_info.h"

#include "base/files.h"
#include "base/table.h"
#include "symbols/unpack.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_SCOPE = 256 };

struct function_range {
    Dwarf_Addr start, end;
    Dwarf_Die function;
};

/* A C++ unit has so many entries that it is walked only once. */
struct unit_index {
    void *unit;
    ARRAY(struct function_range) ranges;
    UT_hash_handle hh;
};

struct debug_info {
    GMutex lock; /* libdw fills its tables as it is asked */
    Dwfl *session;
    Dwfl_Module *module;
    struct unit_index *units;
};

typedef ARRAY(Dwarf_Die) scopes;

/* The file that is opened is already the best one; libdw's own search would ask debuginfod. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

struct debug_info *debug_info_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    struct debug_info *info = NEW(struct debug_info);
    g_mutex_init(&info->lock);
    info->session = dwfl_begin(&callbacks);
    if (!info->session)
        alloc_failed();
    int file = unpack_sections(files_open_regular(path));
    info->module = dwfl_report_elf(info->session, path, path, file, 0, true);
    dwfl_report_end(info->session, NULL, NULL);
    if (info->module)
        return info;
    close(file);
    debug_info_close(info);
    return NULL;
}

static void free_index(struct unit_index *index)
{
    ARRAY_FREE(&index->ranges);
    free(index);
}

void debug_info_close(struct debug_info *info)
{
    TABLE_CLEAR(info->units, free_index);
    dwfl_end(info->session);
    g_mutex_clear(&info->lock);
    free(info);
}

static bool has_lines(struct debug_info *info)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(info->module, &bias);
    Dwarf_Die unit;
    Dwarf_Lines *lines;
    size_t count;
    for (Dwarf_CU *next = NULL;
         dwarf && dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;)
        if (dwarf_getsrclines(&unit, &lines, &count) == 0)
            return true;
    return false;
}

bool debug_info_is_readable(struct debug_info *info)
{
    g_mutex_lock(&info->lock);
    bool is_readable = has_lines(info);
    g_mutex_unlock(&info->lock);
    return is_readable;
}

/* Without parameters, and without the suffixes of versions and compiler-made copies. */
static char *readable_name(const char *symbol)
{
    if (!symbol)
        return NULL;
    char *plain = alloc_format("%.*s", (int)strcspn(symbol, ".@"), symbol);
    char *demangled = cplus_demangle(plain, DMGL_AUTO);
    if (!demangled)
        return plain;
    free(plain);
    return demangled;
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

static char *function_name(Dwarf_Die *die, const char *symbol)
{
    const char *linked = string_attribute(die, DW_AT_linkage_name);
    if (!linked && symbol && g_str_has_prefix(symbol, "_Z"))
        linked = symbol; /* GCC gives local C++ functions only a bare name */
    const char *name = string_attribute(die, DW_AT_name);
    return !linked && name ? alloc_string(name) : readable_name(linked ? linked : symbol);
}

/* dwarf_getscopes would miss the functions that are defined inside another's type, as lambdas are.
 */
static void index_functions(struct unit_index *index, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_SCOPE || dwarf_child(parent, &child) != 0)
        return;
    do {
        index_functions(index, &child, depth + 1);
        if (dwarf_tag(&child) != DW_TAG_subprogram)
            continue;
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&child, next, &base, &start, &end)) > 0;)
            ARRAY_PUSH(&index->ranges, (struct function_range){start, end, child});
    } while (dwarf_siblingof(&child, &child) == 0);
}

static Dwarf_Die *find_function(struct debug_info *info, Dwarf_Die *unit, Dwarf_Addr address)
{
    struct unit_index *index;
    HASH_FIND_PTR(info->units, &unit->addr, index);
    if (!index) {
        index = NEW(struct unit_index);
        index->unit = unit->addr;
        index_functions(index, unit, 0);
        HASH_ADD_PTR(info->units, unit, index);
    }
    ARRAY_FOREACH (range, &index->ranges)
        if (range->start <= address && address < range->end)
            return &range->function;
    return NULL;
}

/* Collects the inlined calls that hold an address, from the innermost. */
static bool find_inlined(Dwarf_Die *parent, Dwarf_Addr address, int depth, scopes *found)
{
    Dwarf_Die child;
    if (depth > DEEPEST_SCOPE || dwarf_child(parent, &child) != 0)
        return false;
    do {
        bool holds =
            dwarf_tag(&child) == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0;
        if (find_inlined(&child, address, depth + 1, found) || holds) {
            if (holds)
                ARRAY_PUSH(found, child);
            return true;
        }
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

/* Goes through the units, since clang writes no table of their addresses. With split debug
 * information `unit` has the lines and `body` the functions. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit, Dwarf_Die *body)
{
    uint8_t type;
    for (Dwarf_CU *next = NULL;
         dwarf_get_units(dwarf, next, &next, NULL, &type, unit, body) == 0;) {
        if (dwarf_haspc(unit, address) <= 0)
            continue;
        if (type != DW_UT_skeleton || dwarf_tag(body) == DW_TAG_invalid)
            *body = *unit;
        return true;
    }
    return false;
}

static char *full_path(Dwarf_Die *unit, const char *file)
{
    if (!file)
        return NULL;
    const char *folder = string_attribute(unit, DW_AT_comp_dir);
    bool has_folder = folder && g_path_is_absolute(folder);
    return has_folder || g_path_is_absolute(file)
               ? g_canonicalize_filename(file, has_folder ? folder : "/")
               : alloc_string(file);
}

static struct source_place line_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_place){0};
    return (struct source_place){.file = full_path(unit, dwarf_linesrc(row, NULL, NULL)),
                                 .line = (uint32_t)line};
}

static struct source_place inlined_at(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_place){0};
    const char *file = dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL);
    return (struct source_place){.file = full_path(unit, file),
                                 .line = (uint32_t)number_attribute(inlined, DW_AT_call_line)};
}

/* In a stripped file the nearest symbol may end long before the address. */
static const char *symbol_at(Dwfl_Module *module, Dwarf_Addr address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? name : NULL;
}

source_places debug_info_resolve(struct debug_info *info, uint64_t address)
{
    g_mutex_lock(&info->lock);
    const char *symbol = symbol_at(info->module, address);
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(info->module, &bias);
    Dwarf_Die unit, body, *function = NULL;
    struct source_place place = {0};
    if (dwarf && find_unit(dwarf, address - bias, &unit, &body)) {
        place = line_at(&unit, address - bias);
        function = find_function(info, &body, address - bias);
    }
    scopes inlined = {0};
    if (function)
        find_inlined(function, address - bias, 0, &inlined);
    source_places places = {0};
    ARRAY_FOREACH (call, &inlined) {
        place.function = function_name(call, NULL);
        ARRAY_PUSH(&places, place);
        place = inlined_at(&unit, call);
    }
    place.function = function ? function_name(function, symbol) : readable_name(symbol);
    g_mutex_unlock(&info->lock);
    ARRAY_PUSH(&places, place);
    ARRAY_FREE(&inlined);
    return places;
}
