#include "kernel/compile/translation.h"

#include "kernel/compile/predefined.h"

#include <inttypes.h>
#include <unistd.h>

/* An answer can open a branch that has further questions. */
enum { MAX_ROUNDS = 16 };

struct surroundings {
    struct predefined predefined;
    struct includes *includes;
};

static struct world_macro macro(void *context, const char *name, bool is_in_condition)
{
    return predefined_macro(&((struct surroundings *)context)->predefined, name, is_in_condition);
}

static void foresee(void *context, const char *name)
{
    if (strcmp(name, "defined") != 0)
        driver_foresee(((struct surroundings *)context)->predefined.driver, name);
}

static struct world_file include(void *context, struct inclusion inclusion)
{
    return includes_find(((struct surroundings *)context)->includes, inclusion);
}

/* The driver may have a header of that name among its own. */
static const char *driver_has(struct driver *driver, const char *name)
{
    if (*name == '/' || g_str_has_prefix(name, "../"))
        return "=0";
    if (access(name, F_OK) == 0) /* it would find this one, which the program could not */
        return NULL;
    char *question = alloc_format("__has_include(<%s>)", name);
    const char *answer = driver_answer(driver, question);
    free(question);
    return answer;
}

/* That a file is missing now says nothing about the run, unless that has only just ended. */
static struct world_macro has_include(void *context, struct inclusion inclusion)
{
    struct surroundings *surroundings = context;
    struct driver *driver = surroundings->predefined.driver;
    char *fact = alloc_format("%016" PRIx64 " %s has %d %s",
                              (uint64_t)surroundings->predefined.build->digest.low64,
                              inclusion.includer->alias, inclusion.is_quoted, inclusion.name);
    const char *answer = driver_kept_fact(driver, fact);
    if (!answer && includes_find(surroundings->includes, inclusion).file)
        answer = "=1";
    else if (!answer && surroundings->includes->settings->follows_the_run)
        answer = driver_has(driver, inclusion.name);
    if (answer)
        driver_keep_fact(driver, fact, answer);
    free(fact);
    return (struct world_macro){answer && *answer ? answer + 1 : NULL, !answer};
}

static struct preprocessed preprocess_once(struct surroundings *surroundings)
{
    struct world world = {surroundings, macro, foresee, include, has_include};
    struct text directives = predefined_directives(&surroundings->predefined);
    struct build_file options = {
        .file = {"<options>", "options", directives.data, directives.size}};
    includes_forget_uses(surroundings->includes);
    struct preprocessed result =
        preprocess(&world, &options.file, &surroundings->includes->files.items[0]->file);
    free(directives.data);
    return result;
}

void translation_make(struct translation *translation, struct compiler *compiler,
                      const struct kernel_program *build)
{
    *translation = (struct translation){.options = build_options_read(build)};
    includes_start(&translation->includes, build, &translation->options, &compiler->settings);
    struct driver *driver =
        drivers_find(&compiler->drivers, build, &translation->options, &compiler->settings);
    translation->driver = driver;
    struct surroundings surroundings = {predefined_for(build, &translation->options, driver),
                                        &translation->includes};
    translation->result = preprocess_once(&surroundings);
    for (int round = 1; driver_ask(driver) && round < MAX_ROUNDS; round++) {
        preprocessed_free(&translation->result);
        translation->result = preprocess_once(&surroundings);
    }
}

void translation_free(struct translation *translation)
{
    preprocessed_free(&translation->result);
    includes_free(&translation->includes);
    build_options_free(&translation->options);
}
