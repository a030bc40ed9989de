/* Where a kernel's code comes from: options, includes, links, SPIR-V and binaries. */
#include "fixture.h"
#include "kernel/abstract/code.h"
#include "kernel/compile/cache.h"
#include "kernel/compile/compiler.h"

#include <ftw.h>
#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char store_at[] = "kernel void k(global char *a) { a[AT] = 0; }";
static const char including[] = "#include \"at.h\"\nkernel void k(global char *a) { a[AT] = 0; }";
static char *folder;

static void put_file(const char *name, const char *text)
{
    char *path = alloc_format("%s/%s", folder, name), *parent = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(parent, 0700), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    free(parent);
    free(path);
}

static void assert_stores_at(struct kernel_analyzer *analyzer, struct kernel_program *program,
                             int at)
{
    char *expected = alloc_format("writes 1 in %d..%d", at, at);
    fixture_assert_footprint(fixture_code(analyzer, program, "k"), "1 buffer:256", 0, expected);
    free(expected);
}

static void assert_obstacle(struct kernel_analyzer *analyzer, struct kernel_program *program,
                            const char *words)
{
    const struct kernel_summary *summary = kernel_summary(kernel_code_find(analyzer, program, "k"));
    if (!summary->obstacle || !summary->remedy || !strstr(summary->obstacle, words))
        fail_msg("expected '%s', found '%s'", words, summary->obstacle);
}

static struct kernel_program *build_in(struct kernel_analyzer *analyzer, const char *source,
                                       const char *options, const char *directory)
{
    struct trace_build build = {.options = fixture_bytes(options),
                                .directory = fixture_bytes(directory)};
    return kernel_program_build(analyzer, fixture_source(analyzer, source), &build, NULL, NULL);
}

static void reads_options_as_drivers_do(void **state)
{
    static const char *const options[] = {"-DAT=5",
                                          "  -D AT=5\n-cl-mad-enable -cl-nv-verbose -Werror -D",
                                          "-DAT=1 -U AT -D\"AT=2 + 3\"",
                                          "-DAT=\"2 + 3\"",
                                          "-DAT=sizeof(\"four\")",
                                          "-DAT=sizeof(\\\"four\\\")",
                                          "-DF(x)=x+1 -DAT=F(4)",
                                          "-cl-std=cl2.0 -DAT=__OPENCL_C_VERSION__/40",
                                          "-DAT='f'-'a'"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_stores_at(*state, fixture_build(*state, store_at, options[i]), 5);
}

static void compiles_equal_recipes_once(void **state)
{
    struct kernel_program *first = fixture_build(*state, store_at, "-DAT=1");
    assert_ptr_equal(first, fixture_build(*state, store_at, " -DAT=1 "));
    struct trace_build again = {.options = fixture_bytes("-DAT=2")};
    assert_ptr_equal(kernel_program_build(*state, first, &again, NULL, NULL),
                     fixture_build(*state, store_at, "-DAT=2"));
    assert_ptr_equal(kernel_code_find(*state, first, "k"), kernel_code_find(*state, first, "k"));
}

static void finds_includes(void **state)
{
    put_file("work/at.h", "#define AT 1\n");
    put_file("work/my headers/at.h", "#define AT 2\n");
    put_file("moved/kernels/at.h", "#define AT 3\n");
    char *work = alloc_format("%s/work", folder), *moved = alloc_format("%s/moved", folder);
    assert_stores_at(*state, build_in(*state, including, "", work), 1);
    assert_stores_at(*state, build_in(*state, including, "-I \"work/my headers\"", folder), 2);
    assert_stores_at(*state, build_in(*state, including, "-I \"my headers\"", work), 1);
    assert_obstacle(*state, build_in(*state, including, "-I/gone/kernels", "/gone"),
                    "<source>:1:10");
    struct kernel_analyzer *searching = kernel_analyzer_new(
        &(struct kernel_options){(const char *[]){moved}, .search_path_count = 1});
    kernel_analyzer_set_time(searching, 1);
    assert_stores_at(searching, build_in(searching, including, "-I/gone/kernels", "/gone"), 3);
    kernel_analyzer_free(searching);
    put_file("wrapper/at.h", "#include_next \"at.h\"\n");
    assert_stores_at(*state,
                     build_in(*state, including, "-Iwrapper -Imoved/kernels -Iwork", folder), 3);
    free(work);
    free(moved);
}

static void compiles_no_more_than_it_can_keep(void **state)
{
    static const char source[] = "kernel void k(global char *a) { a[AT] = 0; }";
    struct kernel_program *first = fixture_build(*state, source, "-DAT=1");
    struct compiler *compiler = fixture_code(*state, first, "k")->compiler;
    assert_in_range(compiler->kept_bytes, sizeof source, 1 << 16);
    compiler->kept_bytes = COMPILER_MAX_KEPT_BYTES;
    assert_stores_at(*state, fixture_build(*state, source, "-DAT=2"), 2);
    assert_obstacle(*state, fixture_build(*state, source, "-DAT=3"), "over 2 GiB");
    assert_stores_at(*state, first, 1);
}

static void distrusts_a_changed_include(void **state)
{
    put_file("at.h", "#define AT 1\n");
    kernel_analyzer_set_time(*state, (uint64_t)(time(NULL) - 3600) * 1000000000);
    assert_obstacle(*state, build_in(*state, including, "", folder), "at.h, which has changed");
    kernel_analyzer_set_time(*state, (uint64_t)(time(NULL) + 3600) * 1000000000);
    assert_stores_at(*state, build_in(*state, including, "-DLATER", folder), 1);
}

static void names_lines_in_includes(void **state)
{
    put_file("put.h",
             "\xef\xbb\xbf/* one */\r\ninline void put(global int *a) {\r\n\t*a = 1;\r\n}\r\n");
    struct kernel_program *program =
        build_in(*state, "#include <put.h>\nkernel void k(global int *a) { put(a); }", "", folder);
    struct fixture_launch launch;
    const struct kernel_place *place =
        kernel_footprint(fixture_code(*state, program, "k"), fixture_launch(&launch, "1 buffer"), 0)
            .accesses->place;
    assert_string_equal(strrchr(place->file, '/'), "/put.h");
    assert_int_equal(place->line, 3);
    assert_string_equal(place->text, "*a = 1;");
}

static void links_units_with_embedded_headers(void **state)
{
    struct kernel_program *header =
        fixture_source(*state, "void put(global char *a) { a[9] = 0; }");
    struct trace_build compile = {
        .step = TRACE_COMPILE, .inputs.count = 1, .header_names = {"../lib/put.h", 13}};
    struct kernel_program *units[] = {
        kernel_program_build(*state, fixture_source(*state, "#include \"../lib/put.h\""), &compile,
                             &header, NULL),
        fixture_build(*state, "void put(global char *); kernel void k(global char *a) { put(a); }",
                      "")};
    struct trace_build link = {.step = TRACE_LINK, .inputs.count = 2};
    struct kernel_program *linked = kernel_program_build(*state, NULL, &link, units, NULL);
    assert_stores_at(*state, linked, 9);
    struct fixture_launch launch;
    const struct kernel_place *place =
        kernel_footprint(fixture_code(*state, linked, "k"), fixture_launch(&launch, "1 buffer"), 0)
            .accesses->place;
    assert_string_equal(place->file, "../lib/put.h");
    units[0] = NULL;
    assert_obstacle(*state, kernel_program_build(*state, NULL, &link, units, NULL),
                    "does not show");
}

static void compiles_for_the_device(void **state)
{
    const char *source = "#ifdef cl_khr_fp64\n"
                         "kernel void k(global char *a) { a[__OPENCL_VERSION__ + sizeof a] = 0; }\n"
                         "#endif\n";
    for (uint32_t bits = 32; bits <= 64; bits *= 2) {
        struct trace_device device = {.address_bits = bits,
                                      .version = fixture_bytes("OpenCL 1.2 test"),
                                      .extensions = fixture_bytes("cl_khr_fp64")};
        assert_stores_at(*state,
                         kernel_program_build(*state, fixture_source(*state, source),
                                              &(struct trace_build){0}, NULL, &device),
                         120 + (int)bits / 8);
    }
}

static void reads_source_that_an_option_adds(void **state)
{
    put_file("forced/function.h", "int at(void) { return BASE + STEP; }\n#define AT at()\n");
    put_file("forced/macros.h", "#define STEP 2\nnot code\n");
    assert_stores_at(*state,
                     build_in(*state, store_at,
                              "-include forced/function.h -Iforced -imacros macros.h -DBASE=5",
                              folder),
                     7);
}

static void finds_a_kernel_that_pocl_has_renamed(void **state)
{
    struct kernel_program *program =
        fixture_build(*state,
                      "kernel void step(global char *a) { a[1] = 0; }"
                      "kernel void own(global char *a) { a[2] = 0; }"
                      "kernel void _cl_own(global char *a) { a[3] = 0; }",
                      "");
    fixture_assert_footprint(fixture_code(*state, program, "_cl_step"), "1 buffer:256", 0,
                             "writes 1 in 1..1");
    fixture_assert_footprint(fixture_code(*state, program, "_cl_own"), "1 buffer:256", 0,
                             "writes 1 in 3..3");
}

static void keeps_kernels_apart_in_a_batch(void **state)
{
    enum { COUNT = 40, RECURSIVE = 17 };
    GString *source = g_string_new("int f(int n) { return n ? f(n - 1) : 0; }\n");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(source, "kernel void k%d(global char *a) { a[%d] = %s; }\n", i, i,
                               i == RECURSIVE ? "f(*a)" : "0");
    struct kernel_program *program = fixture_build(*state, source->str, "");
    for (int i = 0; i < COUNT; i++) {
        int at = i * 7 % COUNT;
        char *name = alloc_format("k%d", at), *writes = alloc_format("writes 1 in %d..%d", at, at);
        struct kernel_code *code = kernel_code_find(*state, program, name);
        if (at == RECURSIVE)
            assert_non_null(strstr(kernel_summary(code)->obstacle, "recursive"));
        else
            fixture_assert_footprint(code, "1 buffer:256", 0, writes);
        free(name);
        free(writes);
    }
    g_string_free(source, true);
}

static void accepts_what_drivers_accept(void **state)
{
    fixture_code(
        *state,
        fixture_build(*state, "kernel void k(global atomic_int *a) { atomic_store(a, 1); }", ""),
        "k");
    struct kernel_code *code = fixture_code(
        *state,
        fixture_build(*state, "kernel void k(global ulong *a, ulong p) { *(global int *)p = *a; }",
                      ""),
        "k");
    assert_int_equal(kernel_summary(code)->indirect_uses, KERNEL_WRITES);
    assert_int_equal(kernel_summary(code)->parameters[0].uses, KERNEL_READS);
    assert_false(kernel_summary(code)->parameters[1].is_memory);
}

static void says_what_cannot_be_followed(void **state)
{
    assert_obstacle(*state, fixture_build(*state, "kernel void k() { nonsense }", ""),
                    "<source>:1:19");
    assert_obstacle(*state, fixture_build(*state, "kernel void other() {}", ""), "no such kernel");
    assert_obstacle(*state,
                    fixture_build(*state,
                                  "int f(int n) { return n ? f(n - 1) : 0; }\n"
                                  "kernel void k(global int *a) { *a = f(*a); }",
                                  ""),
                    "recursive");
    assert_obstacle(*state,
                    fixture_build(*state,
                                  "kernel void k(global int *a) { if (*a) goto in;\n"
                                  "while (a[1]) { a[2]++; in: a[1]--; } }",
                                  ""),
                    "middle of a loop");
}

#ifdef SPIRV
static void reads_spirv_with_its_constants(void **state)
{
    struct text code = text_read(SPIRV, SIZE_MAX);
    struct kernel_program *program = kernel_program_create(
        *state, &(struct trace_program){TRACE_FROM_IL, .code = {code.data, code.size}});
    const struct trace_specialize steps[] = {
        {0, 99, {&(int){1}, 4}}, {0, 7, {&(int){20}, 4}}, {0, 7, {&(int){30}, 4}}, {0, 2, {"", 1}}};
    const char *const writes[] = {"writes 16 in 40..55, ", "writes 16 in 80..95, ",
                                  "writes 16 in 120..135, ", ""};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        program = kernel_program_specialize(*state, program, &steps[i]);
        program = kernel_program_build(*state, program, &(struct trace_build){0}, NULL, NULL);
        char *expected =
            alloc_format("%satomically reads 4 in 0..3, atomically writes 4 in 0..3", writes[i]);
        struct kernel_code *place = fixture_code(*state, program, "place");
        fixture_assert_footprint(place, "2 buffer image:4x4 0,0", 0, expected);
        fixture_assert_footprint(place, "2 buffer image:4x4 0,0", 1,
                                 *writes[i] ? "reads 4 in 4..7" : "nothing");
        assert_false(kernel_summary(place)->parameters[2].is_memory);
        free(expected);
    }
    struct fixture_launch launch;
    struct kernel_verdict verdict = kernel_check(fixture_code(*state, program, "diverge"),
                                                 fixture_launch(&launch, "8/8 buffer"));
    assert_int_equal(verdict.count, 2);
    assert_true(verdict.hazards[0].proven && verdict.hazards[1].rule == RULE_SPIN_WAIT);
    program = kernel_program_create(
        *state, &(struct trace_program){TRACE_FROM_IL, .code = {code.data, 77}});
    assert_obstacle(
        *state, kernel_program_build(*state, program, &(struct trace_build){0}, NULL, NULL), "");
    free(code.data);
}
#endif

static struct kernel_program *load_binary(struct kernel_analyzer *analyzer, uint64_t hash)
{
    struct kernel_program *program = kernel_program_create(
        analyzer, &(struct trace_program){.origin = TRACE_FROM_BINARY, .hashes = {&hash, 1}});
    return kernel_program_build(
        analyzer, program, &(struct trace_build){.options = fixture_bytes("-DAT=0")}, NULL, NULL);
}

static void remember(const char *source, const char *options, uint64_t hash)
{
    struct kernel_analyzer *run =
        kernel_analyzer_new(&(struct kernel_options){.follows_the_run = true});
    kernel_program_note_binary(run, fixture_build(run, source, options), hash);
    kernel_analyzer_free(run);
}

static glob_t cached_files(void)
{
    char *pattern = alloc_format("%s/cache/clrace/*", folder);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    free(pattern);
    return files;
}

static size_t cache_size(void)
{
    glob_t files = cached_files();
    size_t size = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(files.gl_pathv[i], &status), 0);
        assert_int_equal(status.st_mode & 077, 0);
        size += (size_t)status.st_size;
    }
    globfree(&files);
    return size;
}

static void maps_binaries_to_their_origin(void **state)
{
    assert_obstacle(*state, load_binary(*state, 1), "binary");
    kernel_program_note_binary(*state, fixture_build(*state, store_at, "-DAT=4"), 1);
    assert_stores_at(*state, load_binary(*state, 1), 4);
    assert_int_equal(cache_size(), 0);
    remember(store_at, "-DAT=6", 2);
    assert_stores_at(*state, load_binary(*state, 2), 6);
    remember(store_at, "-DAT=7", 3);
    glob_t entries = cached_files();
    for (size_t i = 0; i < entries.gl_pathc; i++)
        assert_int_equal(truncate(entries.gl_pathv[i], 100), 0);
    assert_obstacle(*state, load_binary(*state, 3), "binary");
    globfree(&entries);
}

static void caps_the_cache(void **state)
{
    char *source = alloc_format("%s%*s", store_at, CACHE_SHELF_SIZE / 6, "");
    for (uint64_t hash = 10; hash < 18; hash++)
        remember(source, "-DAT=8", hash);
    assert_in_range(cache_size(), CACHE_SHELF_SIZE / 2, CACHE_SHELF_SIZE);
    assert_stores_at(*state, load_binary(*state, 17), 8);
    free(source);
}

static void *remember_and_analyse(void *is_analysed)
{
    remember(store_at, "-DAT=9", 20);
    struct kernel_analyzer *analyzer = kernel_analyzer_new(&(struct kernel_options){0});
    *(bool *)is_analysed =
        !kernel_summary(kernel_code_find(analyzer, load_binary(analyzer, 20), "k"))->obstacle;
    kernel_analyzer_free(analyzer);
    return NULL;
}

static void works_in_several_threads(void **state)
{
    (void)state;
    pthread_t threads[4];
    bool is_analysed[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, remember_and_analyse, &is_analysed[i]),
                         0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_true(is_analysed[i]);
    }
}

/* Each of these would create the file if clang were to see it. */
static void passes_on_no_other_option(void **state)
{
    char *file = alloc_format("%s/created", folder);
    char *arguments =
        alloc_format("X -header-include-file %s -dependency-file %s -MT x", file, file);
    put_file("arguments", arguments);
    static const char *const patterns[] = {
        "-o FILE",
        "-MD -MF FILE",
        "-Xclang -dependency-file -Xclang FILE -Xclang -MT -Xclang x",
        "-Wp,-MD,FILE",
        "@arguments",
        "-D@FOLDER/arguments",
        "-U @FOLDER/arguments",
        "-I@FOLDER/arguments",
        "-cl-std=@FOLDER/arguments",
        "-D -MFFILE -MD",
        "-fplugin=FILE -Xclang -load -Xclang FILE",
        "--config FOLDER/arguments",
        "-DX=$(touch${IFS}FILE) ;touch FILE"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        GString *options = g_string_new(patterns[i]);
        g_string_replace(options, "FILE", file, 0);
        g_string_replace(options, "FOLDER", folder, 0);
        assert_stores_at(
            *state,
            build_in(*state, "kernel void k(global char *a) { *a = 0; }", options->str, folder), 0);
        assert_int_not_equal(access(file, F_OK), 0);
        g_string_free(options, true);
    }
    free(arguments);
    free(file);
}

static void survives_hostile_source(void **state)
{
    char *fifo = alloc_format("%s/fifo.h", folder);
    assert_int_equal(mkfifo(fifo, 0600), 0);
    assert_obstacle(*state, build_in(*state, "#include \"fifo.h\"", "", folder), "not found");
    assert_obstacle(*state, fixture_build(*state, "#include \"/dev/zero\"", ""), "not found");
    assert_stores_at(
        *state,
        fixture_build(*state,
                      "#pragma clang __debug crash\nkernel void k(global char *a) { *a = 0; }", ""),
        0);
    free(fifo);
}

/* No temporary file is needed, so there need be no folder for any. */
static int open_folder(void **state)
{
    (void)state;
    char *made = g_dir_make_tmp("clrace-test-XXXXXX", NULL);
    folder = realpath(made, NULL);
    char *cache = alloc_format("%s/cache", folder);
    int failed = setenv("XDG_CACHE_HOME", cache, true) || setenv("TMPDIR", "/no/such/folder", true);
    free(cache);
    free(made);
    return failed;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int close_folder(void **state)
{
    (void)state;
    int failed = nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    return failed;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(reads_options_as_drivers_do),
        FIXTURE_TEST(compiles_equal_recipes_once),
        FIXTURE_TEST(finds_includes),
        FIXTURE_TEST(compiles_no_more_than_it_can_keep),
        FIXTURE_TEST(distrusts_a_changed_include),
        FIXTURE_TEST(names_lines_in_includes),
        FIXTURE_TEST(links_units_with_embedded_headers),
        FIXTURE_TEST(compiles_for_the_device),
        FIXTURE_TEST(reads_source_that_an_option_adds),
        FIXTURE_TEST(finds_a_kernel_that_pocl_has_renamed),
        FIXTURE_TEST(keeps_kernels_apart_in_a_batch),
        FIXTURE_TEST(accepts_what_drivers_accept),
        FIXTURE_TEST(says_what_cannot_be_followed),
#ifdef SPIRV
        FIXTURE_TEST(reads_spirv_with_its_constants),
#endif
        FIXTURE_TEST(maps_binaries_to_their_origin),
        FIXTURE_TEST(caps_the_cache),
        FIXTURE_TEST(works_in_several_threads),
        FIXTURE_TEST(passes_on_no_other_option),
        FIXTURE_TEST(survives_hostile_source),
    };
    return cmocka_run_group_tests(tests, open_folder, close_folder);
}
