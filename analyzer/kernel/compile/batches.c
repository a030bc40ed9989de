#include "kernel/compile/batches.h"

#include "kernel/compile/lowered.h"

enum { MAX_DOUBLINGS = 16 };

static struct text input_of(const units *list)
{
    GString *input = g_string_new("");
    ARRAY_FOREACH (unit, list) {
        uint64_t size = (*unit)->bitcode.size;
        g_string_append_len(input, (const char *)&size, sizeof size);
        g_string_append_len(input, (*unit)->bitcode.data, (gssize)size);
    }
    return text_take(input);
}

static struct cache_key key_of(const struct batches *batches, const char *kernel)
{
    GChecksum *digest = g_checksum_new(CACHE_DIGEST);
    cache_digest(digest, batches->program_key.name, sizeof batches->program_key.name);
    cache_digest(digest, kernel, strlen(kernel));
    return cache_key_of(digest);
}

static void free_result(void *result)
{
    free(((struct tool_result *)result)->text.data);
    free(result);
}

static void start(struct batches *batches, const units *list, bool caches)
{
    batches->ahead = g_hash_table_new_full(g_str_hash, g_str_equal, free, free_result);
    if (!caches)
        return;
    GChecksum *digest = tools_begin_key(TOOL_LOWER);
    ARRAY_FOREACH (unit, list)
        cache_digest(digest, (*unit)->bitcode.data, (*unit)->bitcode.size);
    batches->program_key = cache_key_of(digest);
}

/* Whatever became of the run, the kernels that it finished are good. */
static void keep_results(struct batches *batches, struct text output, bool caches)
{
    struct lowered_header header;
    for (size_t at = 0; output.size - at >= sizeof header; at += header.name_size + header.size) {
        memcpy(&header, output.data + at, sizeof header);
        at += sizeof header;
        if (header.name_size > output.size - at ||
            header.size > output.size - at - header.name_size)
            return;
        char *kernel = text_copy(output.data + at, header.name_size).data;
        struct tool_result result = {sandbox_outcome_of((int)header.wait_status),
                                     text_copy(output.data + at + header.name_size, header.size)};
        if (caches)
            tools_remember(key_of(batches, kernel), result);
        g_hash_table_insert(batches->ahead, kernel, alloc_copy(&result, sizeof result));
    }
}

/* The result has no data if it is not there. */
static struct tool_result take(struct batches *batches, const char *kernel)
{
    struct tool_result *kept = g_hash_table_lookup(batches->ahead, kernel), result = {0};
    if (kept) {
        result = *kept;
        kept->text.data = NULL;
        g_hash_table_remove(batches->ahead, kernel);
    }
    return result;
}

static struct tool_result run(struct batches *batches, const units *list, const char *kernel,
                              bool caches)
{
    strings arguments = {0};
    strings_add(&arguments, "%s", kernel);
    strings_add(&arguments, "%u", 1U << MIN(batches->runs, MAX_DOUBLINGS));
    batches->runs++;
    struct text input = input_of(list);
    struct sandbox_result whole = tools_run(TOOL_LOWER, &arguments, input);
    keep_results(batches, whole.output, caches);
    struct tool_result result = take(batches, kernel);
    if (!result.text.data)
        result =
            (struct tool_result){whole.outcome == SANDBOX_DONE ? SANDBOX_CRASHED : whole.outcome,
                                 text_copy(whole.messages.data, whole.messages.size)};
    sandbox_result_free(&whole);
    free(input.data);
    strings_free(&arguments);
    return result;
}

struct tool_result batches_lower(struct batches *batches, const units *list, const char *kernel,
                                 bool caches)
{
    if (!batches->ahead)
        start(batches, list, caches);
    struct tool_result result = take(batches, kernel);
    if (result.text.data)
        return result;
    if (!caches)
        return run(batches, list, kernel, false);
    int lock = cache_lock(batches->program_key);
    result = tools_recall(key_of(batches, kernel));
    if (!result.text.data)
        result = run(batches, list, kernel, true);
    cache_unlock(lock);
    return result;
}

struct tool_result batches_list_kernels(const units *list, bool caches)
{
    struct text input = input_of(list);
    struct tool_result result = tools_run_once(TOOL_LOWER, &(strings){0}, input, caches);
    free(input.data);
    return result;
}

void batches_free(struct batches *batches)
{
    if (batches->ahead)
        g_hash_table_destroy(batches->ahead);
}
