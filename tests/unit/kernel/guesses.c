/* Where no driver can be asked: a kernel is analysed if, and only if, no guess could change it. */
#include "fixture.h"

#include <glib.h>

#define KERNEL(body) "kernel void k(global int *p) { " body " }\n"
#define IF_X86 "\n#ifdef __x86_64__\n"

static const char *obstacle_of(struct kernel_analyzer *analyzer, const char *source,
                               const char *options, const char *environment)
{
    struct trace_device device = {.address_bits = 64,
                                  .has_images = true,
                                  .platform = fixture_bytes("Portable Computing Language"),
                                  .version = fixture_bytes("OpenCL 3.0 test"),
                                  .extensions = fixture_bytes("cl_khr_fp64 cl_khr_icd"),
                                  .features = fixture_bytes("__opencl_c_int64 __opencl_c_fp64")};
    struct trace_build build = {.options = fixture_bytes(options),
                                .environment = fixture_bytes(environment)};
    struct kernel_program *program =
        kernel_program_build(analyzer, fixture_source(analyzer, source), &build, NULL, &device);
    return kernel_summary(kernel_code_find(analyzer, program, "k"))->obstacle;
}

static void assert_doubt(const char *obstacle, const char *doubt, const char *source)
{
    char *words = alloc_format("what the driver made of %s, and", doubt ? doubt : "");
    if (doubt ? !obstacle || !strstr(obstacle, words) : obstacle != NULL)
        fail_msg("expected %s, found '%s' for\n%s", doubt ? doubt : "no doubt",
                 obstacle ? obstacle : "", source);
    free(words);
}

static void doubts_what_a_guess_could_change(void **state)
{
    static const char *const sources[] = {
        KERNEL(IF_X86 "*p = 1;\n#endif\n"),
        KERNEL("\n#if defined __x86_64__ && !defined __aarch64__\n*p = 1;\n#endif\n"),
        KERNEL("\n#ifndef __x86_64__\n*p = 1;\n#endif\n"),
        KERNEL("p[__x86_64__] = 0;"),
        "#define JOIN(a, b) a ## b\n" KERNEL("p[JOIN(__x86, _64__)] = 0;"),
        "#define ON(x) defined(__ ## x ## __)\n" KERNEL("\n#if ON(x86_64)\n*p = 1;\n#endif\n"),
        "#define ARCH __x86_64__\n" KERNEL("\n#if ARCH\n*p = 1;\n#endif\n"),
        IF_X86 "#define AT 1\n#else\n#define AT 2\n#endif\n" KERNEL("p[AT] = 0;"),
        IF_X86 "#define barrier(x)\n#endif\n" KERNEL("barrier(1);"),
        IF_X86 "#define SYNC barrier(1);\n#else\n#define SYNC\n#endif\n" KERNEL("SYNC"),
        IF_X86 "#define FAST\n#endif\n" KERNEL("\n#ifdef FAST\n*p = 1;\n#endif\n"),
        "#define AT 1" IF_X86 "#undef AT\n#endif\n" KERNEL("\n#ifdef AT\n*p = 1;\n#endif\n"),
        IF_X86 "#elif 1\n#define AT 1\n#endif\n" KERNEL("p[AT] = 0;"),
        IF_X86 "typedef long word;\n#else\ntypedef int word;\n#endif\n"
               "typedef struct { word w; } box;\n" KERNEL("((global box *)p)->w = 0;"),
        "enum { A," IF_X86 "B,\n#endif\nC };\n" KERNEL("p[C] = 0;"),
        "struct s {" IF_X86 "int pad;\n#endif\nint x; };" KERNEL("((global struct s *)p)->x = 0;"),
        "typedef int (*rows)[1 + __x86_64__];" KERNEL("p[sizeof *(rows)0] = 0;"),
        "constant int a = 1, b[] = {__x86_64__};" KERNEL("p[b[0]] = 0;"),
        "int f(void);\nint g(void) { return f(); }\n" KERNEL(
            "p[g()] = 0;") "int f(void) {" IF_X86 "return 1;\n#endif\nreturn 0; }",
        IF_X86 "__attribute__((reqd_work_group_size(1, 1, 1)))\n#endif\n" KERNEL("*p = 0;"),
        IF_X86 "int __attribute__((overloadable)) abs(int x) { return 0; }\n#endif\n" KERNEL(
            "p[abs(*p)] = 0;"),
        IF_X86 KERNEL("*p = 0;") "#endif\n",
        IF_X86 "#include <unknown.h>\n#endif\n" KERNEL("*p = 0;"),
        IF_X86 "#pragma pack(1)\n#endif\n" KERNEL("*p = 0;"),
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_doubt(obstacle_of(*state, sources[i], "", ""), "__x86_64__", sources[i]);
}

static void analyses_what_it_could_not(void **state)
{
    const char *source =
        "#ifndef __FILTER_H__\n#define __FILTER_H__\n#ifndef TILE\n#define TILE 4\n#endif\n"
        "#ifdef cl_khr_int64\n#pragma OPENCL EXTENSION cl_khr_int64 : enable\n#endif\n"
        "#if __OPENCL_C_VERSION__ < 200\n#error too old\n#endif\n" IF_X86
        "typedef long word;\n#define STEP 2\n"
        "kernel void only_there(global int *p) {\n#if A\n#endif\n p[get_global_id(0)] = 0; }\n"
        "#else\ntypedef int word;\n#define STEP 1\n#endif\n"
        "uint at(uint i, global int *p) { return STEP * i + sizeof(word); }\n"
        "constant float4 scale = (float4)(STEP);\n"
        "kernel __attribute__((vec_type_hint(int))) void other(global int *p) { p[at(1, p)] = 0; "
        "}\n"
        "#undef STEP\n#define STEP 3\n"
        "kernel void k(global int *p) {\n uint i = get_global_id(0); float4 unused;\n"
        "#if defined UNSET && defined __x86_64__ || !(TILE || __SPIR__)\n*p = 1;\n#endif\n"
        "#if TILE\n#elif __x86_64__\n*p = 2;\n#endif\n"
        "#if cl_khr_fp64 && __OPENCL_VERSION__ >= CL_VERSION_1_2 && !defined __cplusplus\n"
        "p[i * STEP] = FLT_MAX; barrier(CLK_LOCAL_MEM_FENCE);\n#endif\n}\n#endif\n";
    assert_doubt(obstacle_of(*state, source, "", ""), NULL, source);
}

static void trusts_only_the_specification(void **state)
{
    static const struct {
        const char *condition, *options, *environment, *doubt;
    } rows[] = {
        {"__OPENCL_C_VERSION__ >= 200", "", "", "__OPENCL_C_VERSION__"},
        {"__OPENCL_C_VERSION__ == 310", "-cl-std=CL3.1", "", NULL},
        {"__OPENCL_C_VERSION__ == 120", "-cl-std=CL1.2", "POCL_IGNORE_CL_STD=1",
         "__OPENCL_C_VERSION__"},
        {"__opencl_c_int64", "-cl-std=CL3.0", "", NULL},
        {"__opencl_c_int64", "", "", "__opencl_c_int64"},
        {"!__opencl_c_ext_fp32_global_atomic_add", "-cl-std=CL3.0", "",
         "__opencl_c_ext_fp32_global_atomic_add"},
        {"cl_khr_icd", "", "", "cl_khr_icd"},
        {"defined M_PI", "", "", "M_PI"},
        {"!defined mad24", "", "", "mad24"},
        {"!LLVM_15_0", "", "", "LLVM_15_0"},
        {"!__has_builtin(__builtin_expect)", "", "", "__has_builtin(__builtin_expect)"},
        {"!__has_include(\"gone.h\")", "", "", "__has_include(gone.h)"},
        {"!defined MINE", "-Werror -cl-mad-enable -g", "", NULL},
        {"!defined MINE", "-Wp,-DMINE", "", "MINE"},
        {"MINE == 2", "-DMINE=1", "POCL_EXTRA_BUILD_FLAGS=-DMINE=\"2\"", NULL},
        {"!defined MINE", "", "OPENCL_PROGRAM_COMPILE_OPTIONS=-DMINE", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *source = alloc_format("#if %s\n" KERNEL("*p = 0;") "#endif\n", rows[i].condition);
        assert_doubt(obstacle_of(*state, source, rows[i].options, rows[i].environment),
                     rows[i].doubt, source);
        free(source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(doubts_what_a_guess_could_change),
                                       FIXTURE_TEST(analyses_what_it_could_not),
                                       FIXTURE_TEST(trusts_only_the_specification)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
