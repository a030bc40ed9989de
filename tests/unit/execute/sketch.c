#include "sketch.h"

#include <glib.h>
#include <inttypes.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { SVM_SPACING = 0x10000000 };

int sketch_setup(void **state)
{
    struct sketch_tools *tools = NEW(struct sketch_tools);
    *tools =
        (struct sketch_tools){kernel_analyzer_new(&(struct kernel_options){0}), executor_new()};
    *state = tools;
    return 0;
}

int sketch_teardown(void **state)
{
    struct sketch_tools *tools = *state;
    executor_free(tools->executor);
    kernel_analyzer_free(tools->analyzer);
    free(tools);
    return 0;
}

static uint32_t word_of(const char *text)
{
    float real = strtof(text, NULL);
    uint32_t word = (uint32_t)strtoll(text, NULL, 0);
    if (text[strcspn(text, ".,")] == '.')
        memcpy(&word, &real, sizeof word);
    return word;
}

/* Gives the size in bytes. */
static uint64_t read_list(const char *text, uint32_t **words)
{
    size_t count = 0;
    *words = alloc_zeroed(strlen(text), sizeof **words);
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        (*words)[count++] = word_of(at);
    return count * sizeof **words;
}

static uint64_t make_words(const char *word, uint32_t seed, uint32_t **words)
{
    size_t count = strtoul(strchr(word, ':') + 1, NULL, 10);
    struct random random = random_seeded(seed);
    *words = alloc_zeroed(count + 1, sizeof **words);
    for (size_t i = 0; i < count; i++) {
        float real = (float)(erand48(random.state) * 16 - 8);
        if (g_str_has_prefix(word, "reals"))
            memcpy(*words + i, &real, sizeof real);
        else if (g_str_has_prefix(word, "random"))
            (*words)[i] = (uint32_t)jrand48(random.state);
        else if (g_str_has_prefix(word, "ramp"))
            (*words)[i] = (uint32_t)i;
    }
    return count * sizeof **words;
}

static struct execute_object read_buffer(struct sketch *sketch, size_t index, const char *word)
{
    uint32_t **words = &sketch->words[index], number = (uint32_t)sketch->launch.storage_count++;
    uint64_t size = *word == '[' ? read_list(word + 1, words) : make_words(word, number, words);
    bool is_unset = g_str_has_prefix(word, "unset");
    sketch->unset[number] = (struct execute_span){0, size, size, 1};
    sketch->storages[number] =
        (struct execute_storage){is_unset || g_str_has_prefix(word, "absent") ? NULL : *words,
                                 size,
                                 {&sketch->unset[number], is_unset}};
    return (struct execute_object){.storage = number, .size = size};
}

static void read_flags(struct execute_object *object, const char *word)
{
    const char *flag = strchr(word, '/');
    if (!flag)
        return;
    object->forbids_writes = !strcmp(flag, "/ro");
    object->forbids_reads = !strcmp(flag, "/wo");
    object->address = strcmp(flag, "/svm") ? 0 : (object->storage + 1ULL) * SVM_SPACING;
    char *end;
    uint64_t width = strtoull(flag + 1, &end, 10);
    if (width)
        object->image = (struct execute_image){
            CL_RGBA, CL_UNORM_INT8, {4, {width, strtoull(end + 1, NULL, 10), 1}, {4 * width, 0}}};
}

static struct execute_argument read_argument(struct sketch *sketch, size_t index, const char *word)
{
    uint64_t numbers[3] = {0};
    char *at = strchr(word, ':');
    for (size_t i = 0; at && *at == ':' && i < COUNT_OF(numbers); i++)
        numbers[i] = strtoull(at + 1, &at, 0);
    if (g_str_has_prefix(word, "same"))
        return sketch->arguments[*numbers];
    if (g_str_has_prefix(word, "local") || !strcmp(word, "null"))
        return (struct execute_argument){EXECUTE_NULL, .size = 4 * *numbers};
    if (g_str_has_prefix(word, "sampler"))
        return (struct execute_argument){EXECUTE_SAMPLER, .sampler = (uint32_t)*numbers};
    if (!at && *word != '[') {
        uint64_t size = read_list(word, &sketch->words[index]);
        return (struct execute_argument){EXECUTE_VALUE, sketch->words[index], .size = size};
    }
    struct execute_object *object = &sketch->objects[sketch->launch.object_count];
    if (g_str_has_prefix(word, "part"))
        *object =
            (struct execute_object){sketch->objects[sketch->arguments[*numbers].object].storage,
                                    4 * numbers[1], .size = 4 * numbers[2]};
    else
        *object = read_buffer(sketch, index, word);
    read_flags(object, word);
    return (struct execute_argument){EXECUTE_OBJECT,
                                     .object = (uint32_t)sketch->launch.object_count++};
}

struct sketch *sketch_read(const char *text)
{
    struct sketch *sketch = NEW(struct sketch);
    char **words = g_strsplit(text, " ", 0);
    struct fixture_launch shape;
    struct execute_launch *launch = &sketch->launch;
    *launch = (struct execute_launch){fixture_launch(&shape, *words)->geometry,
                                      .arguments = sketch->arguments, .objects = sketch->objects,
                                      .storages = sketch->storages};
    for (char **word = words + 1; *word; word++) {
        size_t index = launch->argument_count;
        if (g_str_has_prefix(*word, "steps="))
            launch->limits.steps = strtoull(*word + strlen("steps="), NULL, 10);
        else if (g_str_has_prefix(*word, "turns="))
            launch->limits.turns = word_of(*word + strlen("turns="));
        else if (g_str_has_prefix(*word, "sub="))
            launch->sub_group_size = word_of(*word + strlen("sub="));
        else
            sketch->arguments[launch->argument_count++] = read_argument(sketch, index, *word);
    }
    g_strfreev(words);
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    for (size_t i = 0; i < COUNT_OF(sketch->words); i++)
        free(sketch->words[i]);
    free(sketch);
}

const struct execute_result *sketch_run(const struct sketch_tools *tools, const char *source,
                                        const char *options, const struct sketch *sketch)
{
    struct kernel_program *program = fixture_build(tools->analyzer, source, options);
    return executor_run(tools->executor, fixture_code(tools->analyzer, program, "k"),
                        &sketch->launch);
}

static void describe_hazard(GString *text, const struct execute_hazard *hazard)
{
    static const char *const kinds[] = {"bounds",   "index", "null",       "violation",
                                        "unset",    "race",  "divergence", "arguments",
                                        "unwaited", "event", "endless"};
    static const char *const gaps[] = {"no-barrier",   "other-group", "no-fence",  "no-wait",
                                       "narrow-scope", "lock-step",   "no-release"};
    static const char *const doubts[] = {
        "",        " (same value)", " (inexact)", " (guessed size)", " (customary)", " (volatile)",
        " (limit)"};
    g_string_append_printf(text, "%s%s", text->len ? ", " : "", kinds[hazard->kind]);
    if (hazard->target.name)
        g_string_append_printf(text, " %s", hazard->target.name);
    if (hazard->kind == EXECUTE_RACE)
        g_string_append_printf(text, " %s", gaps[hazard->gap]);
    g_string_append(text, doubts[hazard->doubt]);
}

char *sketch_hazards(const struct execute_result *result)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < result->hazard_count; i++)
        describe_hazard(text, &result->hazards[i]);
    if (result->unchecked)
        g_string_append_printf(text, "%sunchecked: %s", text->len ? ", " : "", result->unchecked);
    if (result->long_loop)
        g_string_append_printf(text, " in `%s`", result->long_loop->text);
    if (!text->len)
        g_string_append(text, "silent");
    return g_string_free(text, false);
}

char *sketch_spans(struct execute_spans spans)
{
    GString *text = g_string_new(spans.count ? "" : "nothing");
    for (size_t i = 0; i < spans.count; i++) {
        struct execute_span span = spans.items[i];
        g_string_append_printf(text, "%s%" PRIu64 "..%" PRIu64, i ? " " : "", span.start,
                               span.start + span.size - 1);
        if (span.count > 1)
            g_string_append_printf(text, "+%" PRIu64 "x%" PRIu64, span.stride, span.count);
    }
    return g_string_free(text, false);
}

static void append_owned(GString *text, char *part)
{
    g_string_append_printf(text, "%s\n", part);
    free(part);
}

char *sketch_digest(const struct execute_result *result, const struct execute_launch *launch)
{
    GString *text = g_string_new("");
    append_owned(text, sketch_hazards(result));
    for (size_t i = 0; i < result->hazard_count; i++)
        for (size_t k = 0; k < result->hazards[i].event_count; k++) {
            const struct execute_event *event = &result->hazards[i].events[k];
            g_string_append_printf(text, "%" PRIu64 " times, item %" PRIu64 " at %" PRId64 "\n",
                                   result->hazards[i].count, *event->global_id, event->offset);
        }
    for (size_t i = 0; result->footprints && i < launch->object_count; i++)
        for (size_t action = 0; action < COUNT_OF(result->footprints->touched); action++)
            append_owned(text, sketch_spans(result->footprints[i].touched[action]));
    for (size_t i = 0; i < result->output_count; i++) {
        const struct execute_output *output = &result->outputs[i];
        append_owned(text,
                     g_compute_checksum_for_data(G_CHECKSUM_MD5, output->bytes, output->size));
        append_owned(text, sketch_spans(output->unset.spans));
    }
    if (!result->unchecked)
        g_string_append_printf(text, "%" PRIu64 " steps", result->steps);
    return g_string_free(text, false);
}
