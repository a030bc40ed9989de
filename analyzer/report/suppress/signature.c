#include "report/suppress/signature.h"

#include "base/words.h"
#include "finding/essence.h"

#include <glib.h>
#include <inttypes.h>
#include <xxhash.h>

/* The top byte of `code` counts the lines that could be read. */
enum { QUOTED_SHIFT = 24 };

struct site_digest {
    uint64_t names, code, places;
    uint32_t quoted;
};

static void mix(uint64_t *hash, const char *text)
{
    *hash = XXH64(text ? text : "", text ? strlen(text) : 0, *hash);
}

static void mix_number(uint64_t *hash, uint64_t number)
{
    char text[sizeof "ffffffffffffffff"];
    g_snprintf(text, sizeof text, "%" PRIx64, number);
    mix(hash, text);
}

static void mix_code(uint64_t *hash, const struct excerpt *excerpt)
{
    GString *code = g_string_new(excerpt_text(excerpt));
    g_string_replace(code, " ", "", 0);
    mix(hash, code->str);
    g_string_free(code, TRUE);
}

static void mix_frame(struct site_digest *digest, const struct frame *frame)
{
    mix(&digest->names, frame->function);
    mix(&digest->names, frame->file ? words_file_name(frame->file) : NULL);
    if (!frame->function && !frame->file)
        mix_number(&digest->names, frame->offset);
    mix_number(&digest->places, frame->line ? frame->line : frame->offset);
    if (frame->excerpt) {
        mix_code(&digest->code, frame->excerpt);
        digest->quoted++;
    }
}

/* The layer records the further callers of a set only now and then. */
static bool has_steady_callers(const struct finding_site *site)
{
    return !site->call || !g_str_has_prefix(site->call, "clSetKernelArg");
}

static struct site_digest digest_site(const struct finding_site *site)
{
    struct site_digest digest = {0};
    mix(&digest.names, site->call);
    mix(&digest.names, site->kernel);
    if (site->stack->count == 0) {
        if (site->source.excerpt)
            mix_code(&digest.names, site->source.excerpt);
        mix_number(&digest.places, site_source_as_given(site).line);
    }
    struct arena arena = {0};
    struct essence essence = essence_of(site->stack, &arena);
    if (!has_steady_callers(site))
        essence.stack.count = essence.caller_count;
    const struct frame *frame;
    for (size_t i = 0; (frame = stack_own_frame(&essence.stack, i)); i++)
        mix_frame(&digest, frame);
    arena_free(&arena);
    return digest;
}

/* Sums, as a race may be seen with either side first. */
struct signature signature_of(const struct finding *finding)
{
    struct site_digest sum = {0};
    ARRAY_FOREACH (site, &finding->sites) {
        struct site_digest digest = digest_site(site);
        mix_number(&digest.code, digest.names);
        mix_number(&digest.places, digest.names);
        sum.names += digest.names;
        sum.code += digest.code;
        sum.places += digest.places;
        sum.quoted += digest.quoted;
    }
    mix(&sum.names, rule_name(finding->rule));
    uint32_t code = (uint32_t)sum.code & ((1U << QUOTED_SHIFT) - 1);
    return (struct signature){sum.names, sum.quoted << QUOTED_SHIFT | code, (uint32_t)sum.places};
}

bool signatures_agree(struct signature a, struct signature b)
{
    bool had_same_sources = a.code >> QUOTED_SHIFT == b.code >> QUOTED_SHIFT;
    return a.names == b.names && (a.code == b.code || !had_same_sources);
}

char *signature_format(struct signature signature)
{
    return alloc_format("%016" PRIx64 "-%08" PRIx32 "-%08" PRIx32, signature.names, signature.code,
                        signature.places);
}

bool signature_parse(const char *text, struct signature *signature)
{
    static const char form[] = "xxxxxxxxxxxxxxxx-xxxxxxxx-xxxxxxxx";
    for (size_t i = 0; i < sizeof form; i++)
        if (form[i] == 'x' ? !g_ascii_isxdigit(text[i]) : text[i] != form[i])
            return false;
    char *end;
    signature->names = strtoull(text, &end, 16);
    signature->code = (uint32_t)strtoul(end + 1, &end, 16);
    signature->places = (uint32_t)strtoul(end + 1, NULL, 16);
    return true;
}
