#include "fixture.h"

int fixture_setup(void **state)
{
    *state = kernel_analyzer_new(&(struct kernel_options){0});
    return 0;
}

int fixture_teardown(void **state)
{
    kernel_analyzer_free(*state);
    return 0;
}

struct trace_bytes fixture_bytes(const char *text)
{
    return (struct trace_bytes){text, strlen(text)};
}

struct kernel_program *fixture_source(struct kernel_analyzer *analyzer, const char *source)
{
    return kernel_program_create(analyzer, &(struct trace_program){.code = fixture_bytes(source)});
}

struct kernel_program *fixture_build(struct kernel_analyzer *analyzer, const char *source,
                                     const char *options)
{
    return kernel_program_build(analyzer, fixture_source(analyzer, source),
                                &(struct trace_build){.options = fixture_bytes(options)}, NULL,
                                NULL);
}

struct kernel_code *fixture_code(struct kernel_analyzer *analyzer, struct kernel_program *program,
                                 const char *name)
{
    struct kernel_code *code = kernel_code_find(analyzer, program, name);
    if (kernel_summary(code)->obstacle)
        fail_msg("kernel %s: %s", name, kernel_summary(code)->obstacle);
    return code;
}

static uint32_t read_sizes(char **at, uint64_t sizes[3])
{
    uint32_t count = 0;
    do
        sizes[count] = strtoull(*at + (count > 0), at, 10);
    while (++count < 3 && **at == 'x');
    return count;
}

static uint64_t read_suffix(char **at, uint64_t otherwise)
{
    return **at == ':' ? strtoull(*at + 1, at, 10) : otherwise;
}

static void read_values(char *at, uint32_t *words, struct kernel_argument *argument)
{
    *argument = (struct kernel_argument){.form = KERNEL_ARG_VALUE, .value = words};
    for (char *number; (number = strsep(&at, ",")); words++) {
        float real = strtof(number, NULL);
        *words = (uint32_t)strtoll(number, NULL, 10);
        if (strchr(number, '.'))
            memcpy(words, &real, sizeof real);
        argument->size += sizeof *words;
    }
}

static void read_argument(struct fixture_launch *launch, size_t index, char *word)
{
    struct kernel_argument *argument = &launch->arguments[index];
    char *at = word + strcspn(word, ":");
    *argument = (struct kernel_argument){.form = KERNEL_ARG_MEMORY, .storage = index + 1};
    if (!strncmp(word, "buffer", 6)) {
        argument->size = read_suffix(&at, FIXTURE_BUFFER_SIZE);
        argument->offset = argument->slack = read_suffix(&at, 0);
    } else if (!strcmp(word, "read-only") || !strcmp(word, "write-only")) {
        argument->size = FIXTURE_BUFFER_SIZE;
        argument->forbidden_uses = *word == 'r' ? KERNEL_WRITES | KERNEL_WRITES_ATOMICALLY
                                                : KERNEL_READS | KERNEL_READS_ATOMICALLY;
    } else if (!strncmp(word, "same", 4)) {
        *argument = launch->arguments[0];
        argument->offset = read_suffix(&at, 0);
        argument->size -= argument->offset;
    } else if (!strncmp(word, "image:", 6)) {
        struct kernel_image *image = &launch->images[index];
        *image = (struct kernel_image){4, {1, 1, 1}, {0, 0}};
        at++;
        read_sizes(&at, image->extent);
        image->pitch[0] = 4 * image->extent[0];
        image->pitch[1] = image->pitch[0] * image->extent[1];
        argument->size = image->pitch[1] * image->extent[2];
        argument->image = image;
    } else if (!strncmp(word, "local", 5) || !strcmp(word, "null")) {
        *argument = (struct kernel_argument){.form = KERNEL_ARG_NULL,
                                             .size = *word == 'l' ? read_suffix(&at, 32768) : 8};
    } else {
        read_values(word, launch->words[index], argument);
    }
}

const struct kernel_launch *fixture_launch(struct fixture_launch *launch, const char *text)
{
    *launch = (struct fixture_launch){.launch.arguments = launch->arguments};
    struct trace_geometry *geometry = &launch->launch.geometry;
    char *copy = alloc_string(text), *at = copy;
    geometry->dimensions = read_sizes(&at, geometry->global);
    if (*at == '/' && ++at)
        read_sizes(&at, geometry->local);
    if (*at == '+' && ++at)
        read_sizes(&at, geometry->offset);
    for (char *word; (word = strsep(&at, " "));)
        if (*word)
            read_argument(launch, launch->launch.argument_count++, word);
    free(copy);
    return &launch->launch;
}

static void paint_from(const struct region *region, uint32_t depth, uint8_t flag, uint8_t *bytes)
{
    for (uint64_t i = 0; !depth && i < region->size; i++)
        bytes[i] |= flag;
    for (uint64_t i = 0; depth && i < region->strides[depth - 1].count; i++)
        paint_from(region, depth - 1, flag, bytes + i * region->strides[depth - 1].stride);
}

void fixture_paint(const struct region *region, uint8_t flag, uint8_t *bytes)
{
    paint_from(region, region->stride_count, flag, bytes + region->start);
}

uint8_t *fixture_map(struct kernel_code *code, const struct kernel_launch *launch, size_t argument)
{
    uint64_t size = launch->arguments[argument].size + launch->arguments[argument].slack;
    uint8_t *bytes = alloc_zeroed(size, 1);
    struct kernel_footprint footprint = kernel_footprint(code, launch, argument);
    for (size_t i = 0; i < footprint.count; i++) {
        const struct kernel_access *access = &footprint.accesses[i];
        assert_true(region_end(&access->region) <= size);
        assert_true(kernel_summary(code)->parameters[argument].uses & access->use);
        fixture_paint(&access->region, (uint8_t)(access->use << (access->doubt ? 4 : 0)), bytes);
    }
    return bytes;
}

char *fixture_describe(struct kernel_code *code, const struct kernel_launch *launch,
                       size_t argument)
{
    static const char *const verbs[] = {
        "reads",    "writes",    "atomically reads",    "atomically writes",
        "may read", "may write", "may atomically read", "may atomically write"};
    uint8_t *bytes = fixture_map(code, launch, argument);
    size_t size = launch->arguments[argument].size + launch->arguments[argument].slack;
    struct {
        size_t count, first, last;
    } tallies[COUNT_OF(verbs)] = {{0}};
    for (size_t at = 0; at < size; at++)
        for (unsigned left = bytes[at] & ~((unsigned)bytes[at] << 4); left; left &= left - 1) {
            int bit = __builtin_ctz(left);
            tallies[bit].first = tallies[bit].count++ ? tallies[bit].first : at;
            tallies[bit].last = at;
        }
    free(bytes);
    char text[512] = "";
    for (size_t bit = 0, used = 0; bit < COUNT_OF(verbs); bit++, used = strlen(text)) {
        const char *comma = used ? ", " : "";
        if (tallies[bit].count == size)
            snprintf(text + used, sizeof text - used, "%s%s all", comma, verbs[bit]);
        else if (tallies[bit].count)
            snprintf(text + used, sizeof text - used, "%s%s %zu in %zu..%zu", comma, verbs[bit],
                     tallies[bit].count, tallies[bit].first, tallies[bit].last);
    }
    return alloc_string(*text ? text : "nothing");
}

void fixture_assert_footprint(struct kernel_code *code, const char *launch, size_t argument,
                              const char *expected)
{
    struct fixture_launch parsed;
    char *text = fixture_describe(code, fixture_launch(&parsed, launch), argument);
    assert_string_equal(text, expected);
    free(text);
}
