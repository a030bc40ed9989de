#include "live/finding.h"

#include "base/arena.h"
#include "base/hash.h"
#include "record/message.h"
#include "record/options.h"
#include "stack/python.h"
#include "stack/stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEN_BITS = 13, MOST_FINDINGS = 1 << (SEEN_BITS - 1), LONGEST_LINE = 400 };

static _Atomic uint64_t seen[1 << SEEN_BITS];
static atomic_uint seen_count;

static uint64_t hash_site(const struct use *use)
{
    struct stack_site site = stack_site(use->stack);
    return mix(mix(1, site.address), (uintptr_t)site.script);
}

/* Whether the key was there already. */
static bool mark(uint64_t key)
{
    for (size_t at = spread(key, SEEN_BITS);; at = (at + 1) % (1 << SEEN_BITS)) {
        uint64_t found = seen[at];
        if (!found && seen_count >= MOST_FINDINGS)
            return true;
        if (!found && atomic_compare_exchange_strong(&seen[at], &found, key)) {
            seen_count++;
            return false;
        }
        if (found == key)
            return true;
    }
}

/* Whether it is the first with its kind and its two sites. */
static bool claim(const struct finding *finding)
{
    uint64_t pair = hash_site(&finding->first) + hash_site(&finding->second);
    /* Proof of a race is worth a second report; a suspicion after the proof is not. */
    if (finding->kind == FINDING_OVERLAP)
        mark(mix(pair, FINDING_UNORDERED));
    return !mark(mix(pair, finding->kind));
}

void findings_add(struct findings *findings, const struct finding *finding)
{
    if (options.live != LIVE_OFF && findings->count < FINDINGS_PER_CALL && claim(finding))
        findings->items[findings->count++] = *finding;
}

struct text {
    char bytes[6 * LONGEST_LINE];
    size_t size;
};

/* Names come from the program, so all but printable ASCII is replaced. */
__attribute__((format(printf, 2, 3))) static void add_line(struct text *text, const char *format,
                                                           ...)
{
    char *line = text->bytes + text->size;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, LONGEST_LINE, format, arguments);
    va_end(arguments);
    for (; *line; line++)
        if (*line < ' ' || *line > '~')
            *line = '?';
    *line++ = '\n';
    text->size = (size_t)(line - text->bytes);
}

/* The offset is that of the call itself within the file, as addr2line takes it. */
static void describe_site(char *text, size_t size, uint32_t stack)
{
    struct stack_site site = stack_site(stack);
    Dl_info symbol;
    struct link_map *module;
    if (site.script) {
        const struct catalogue_script_frame *place = &site.script->place;
        snprintf(text, size, "%s in %s:%" PRIu32, (const char *)place->function.data,
                 basename(place->file.data), place->line);
    } else if (dladdr1((void *)(site.address - 1), &symbol, (void **)&module, RTLD_DL_LINKMAP)) {
        const char *name = symbol.dli_sname;
        snprintf(text, size, "%.120s%s%s+0x%" PRIx64, name ? name : "", name ? " in " : "",
                 basename(symbol.dli_fname), site.address - 1 - module->l_addr);
    } else {
        snprintf(text, size, "0x%" PRIx64, site.address);
    }
}

static void add_use(struct text *text, const struct use *use)
{
    char site[256], argument[32] = "";
    describe_site(site, sizeof site, use->stack);
    if (use->argument != NO_ARGUMENT)
        snprintf(argument, sizeof argument, ", argument %" PRId32, use->argument);
    add_line(text, "  thread %" PRIu32 " at %" PRIu64 ".%09" PRIu64 " s: %s%s, from %s",
             use->thread, use->ns / 1000000000, use->ns % 1000000000, use->function, argument,
             site);
}

static void print(const struct finding *finding, const char *kernel_name)
{
    static const struct {
        const char *heading, *problem, *fix;
    } wording[] = {
        [FINDING_OVERLAP] = {"error: kernel-arg-race", "two threads use it at the same time",
                             "hold one lock from the first set to the enqueue"},
        [FINDING_UNORDERED] = {"warning: kernel-arg-race",
                               "two threads use it, and nothing that was seen orders them",
                               "lock from the first set to the enqueue, or mark raw atomics with "
                               "clrace/annotate.h"},
        [FINDING_CLOBBER] = {"error: kernel-arg-clobber",
                             "a thread launches with the value that another thread set",
                             "hold one lock from the first set to the enqueue"},
    };
    int saved_errno = errno;
    char argument[32] = "";
    int32_t index = finding->second.argument != NO_ARGUMENT ? finding->second.argument
                                                            : finding->first.argument;
    if (index != NO_ARGUMENT)
        snprintf(argument, sizeof argument, ", argument %" PRId32, index);

    struct text text;
    text.size = 0;
    add_line(&text, "clrace: %s: kernel '%s'%s: %s", wording[finding->kind].heading, kernel_name,
             argument, wording[finding->kind].problem);
    add_use(&text, &finding->first);
    add_use(&text, &finding->second);
    if (finding->kind == FINDING_CLOBBER)
        add_use(&text, &finding->launch);
    add_line(&text, "  fix: give each thread a kernel object of its own, or %s.",
             wording[finding->kind].fix);
    message_write(text.bytes, text.size);
    if (options.live == LIVE_ABORT && finding->kind != FINDING_UNORDERED)
        abort();
    errno = saved_errno;
}

void findings_unlock_and_print(struct live_kernel *kernel, const struct findings *findings)
{
    char name[KERNEL_NAME_SIZE];
    if (findings->count)
        copy_bytes(name, kernel->name, sizeof name);
    spin_unlock(&kernel->lock);
    for (size_t i = 0; i < findings->count; i++)
        print(&findings->items[i], name);
}

void finding_after_fork(void)
{
    wipe((void *)seen, sizeof seen);
    seen_count = 0;
}
