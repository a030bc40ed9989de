/* Debug information is opened once for all who want it, and not kept without bound. */
#include "symbols/debug_pool.h"
#include "unit.h"

#include <glib.h>
#include <unistd.h>

static size_t count_open_files(void)
{
    size_t count = 0;
    GDir *folder = g_dir_open("/proc/self/fd", 0, NULL);
    while (g_dir_read_name(folder))
        count++;
    g_dir_close(folder);
    return count;
}

/* Puts a new file at the path. */
static void build_binary(const char *path)
{
    char *bytes;
    size_t size;
    assert_true(g_file_get_contents("/bin/true", &bytes, &size, NULL));
    assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                         0600, NULL));
    g_free(bytes);
}

static void a_file_is_shared_until_it_is_rebuilt(__attribute__((unused)) void **state)
{
    char *folder = g_dir_make_tmp(NULL, NULL), *path = alloc_format("%s/program", folder);
    struct debug_pool *pool = debug_pool_new();
    assert_null(debug_pool_take(pool, path));
    build_binary(path);
    struct debug_info *first = debug_pool_take(pool, path);
    assert_non_null(first);
    debug_pool_give(pool, first);
    size_t open_files = count_open_files();
    assert_ptr_equal(debug_pool_take(pool, path), first);
    assert_int_equal(count_open_files(), open_files);
    for (int i = 0; i < 2 * DEBUG_POOL_KEPT_IDLE; i++) {
        build_binary(path);
        struct debug_info *later = debug_pool_take(pool, path);
        assert_true(later && later != first);
        debug_pool_give(pool, later);
    }
    assert_in_range(count_open_files(), open_files, open_files + DEBUG_POOL_KEPT_IDLE);
    source_places places = debug_info_resolve(first, 0);
    assert_int_equal(places.count, 1);
    free(places.items[0].function);
    free(places.items[0].file);
    ARRAY_FREE(&places);
    debug_pool_give(pool, first);
    debug_pool_free(pool);
    assert_int_equal(unlink(path) | rmdir(folder), 0);
    free(path);
    g_free(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_is_shared_until_it_is_rebuilt)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
