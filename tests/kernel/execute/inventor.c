#include "inventor.h"

#include "base/array.h"
#include "driver.h"

#include <glib.h>
#include <stdbool.h>

enum { STATEMENTS = 10, MAX_DEPTH = 2 };

struct inventor {
    struct random random;
    GString *text;
};

/* In these, E stands for an expression, V for a variable, N for a number and S for a statement. */
static const char *const leaves[] = {
    "V", "V", "V", "Nu", "gid", "lid", "p", "q.x", "q.w", "(uint)pair.low", "pair.high"};
static const char *const expressions[] = {"(E + E)",
                                          "(E - E)",
                                          "(E * E)",
                                          "(E ^ E)",
                                          "(E | E)",
                                          "(E >> E)",
                                          "(E / (E % 9 + 1))",
                                          "(uint)((int)E >> N)",
                                          "(E < E ? E : E)",
                                          "(uint)((int)E < (int)E || E % 2)",
                                          "min(E, E)",
                                          "rotate(E, E)",
                                          "mul_hi(E, E)",
                                          "in[E % 64]",
                                          "own[E % 4]",
                                          "(uint)as_uchar4(E).z",
                                          "(uint)(short)E",
                                          "(uint)((float)(E % 99) * 0.5f + 3)",
                                          "(uint)((ulong)E * E >> 20)",
                                          "mixed(&V, E)",
                                          "in_halves(E, E)",
                                          "either(E, in + E % 64, own + E % 4)"};
static const char *const statements[] = {"V = E;\n",
                                         "V += E;\n",
                                         "own[E % 4] = E;\n",
                                         "q = q.yzwx * E + vload4(E % 16, in);\n",
                                         "q.xz = select(q.yw, (uint2)(E, E), q.lo > q.hi);\n",
                                         "pair = (halves){E, E};\n",
                                         "out[4 * gid + E % 4] ^= E;\n",
                                         "atomic_add(&out[128 + E % 4], E);\n",
                                         "atomic_max(&out[132 + E % 4], E);\n",
                                         "fetch_add(&out[128 + E % 4], E);\n"};
/* Without the min(), LLVM would make a switch of two bits, which SPIR-V lacks. */
static const char *const blocks[] = {
    "if (E % 3) {\nSS} else {\nS}\n",
    "for (uint i = E % 4; i > 0; i--) {\nSv0 += i;\nif (E % 5 == 0)\nbreak;\n}\n",
    "switch (min(E % 4, 3u)) {\ncase 0:\nScase 1:\nSbreak;\ndefault:\nS}\n"};
static const char *const exchanges[] = {
    "V ^= in_group(reduce_add, E);\nV += in_group(scan_exclusive_max, E);\n",
    "tile[lid] = E;\nbarrier(1);\nV += tile[E % 8];\nbarrier(1);\n",
    "barrier(2);\nV += out[4 * (gid - lid) + E % 32];\nbarrier(2);\n",
    ("for (uint turn = 0; turn < p % 3; turn++) {\ntile[lid] = E;\nbarrier(1);\n"
     "V ^= tile[7 - lid];\nbarrier(1);\n}\n")};

static const char *const faults[] = {
    [NO_FAULT] = "",
    [FAULT_GLOBAL_INDEX] = "v0 += in[(in[gid] + E) % 66];\n",
    [FAULT_LOCAL_INDEX] = "tile[lid + (lid == 7 && (in[gid] + E) % 4 == 0)] = 1;\nbarrier(1);\n",
    [FAULT_PRIVATE_INDEX] = "own[(in[gid] + E) % 20 ? 0 : 4] = 1;\n",
    [FAULT_ROW_INDEX] =
        "uint rows[3][2] = {{0}};\nv0 += rows[lid % 2][(in[gid] + E) % 20 ? 0 : 2];\n",
    [FAULT_SHARED_OUTPUT] =
        "if ((in[gid] + E) % 20 == 0)\nout[(4 * gid + 4 + 4 * N) % 128] += gid + 1;\n",
    [FAULT_PLAIN_COUNTER] = "if ((in[gid] + E) % 20 == 0)\nout[128]++;\n",
    [FAULT_NO_BARRIER] =
        "tile[lid] = gid + 1;\nif ((in[gid] + E) % 20 == 0)\nv0 += tile[7 - lid];\nbarrier(1);\n",
    [FAULT_WRONG_FENCE] = ("tile[lid] = gid + 1;\nbarrier(2);\nif ((in[gid] + E) % 20 == 0)\n"
                           "v0 += tile[7 - lid];\nbarrier(1);\n"),
    [FAULT_DIVERGENCE] = "if ((in[gid] + E) % 20)\nbarrier(1);\n",
    [FAULT_UNSET_LOCAL] =
        "if ((in[gid] + E) % 20)\nspare[lid] = 1;\nbarrier(1);\nout[4 * gid] += spare[7 - lid];\n",
    [FAULT_UNSET_PRIVATE] =
        "uint late[2];\nlate[0] = 1;\nout[4 * gid] += late[(in[gid] + E) % 20 == 0];\n"};

static const struct {
    const char *feature, *macro, *with, *without;
} optional[] = {{"cl_khr_fp16", "in_halves(a, b)",
                 "(uint)as_ushort((half)((half)((a) % 999) * (half)((b) % 50)))", "((a) * (b))"},
                {"__opencl_c_generic_address_space", "either(c, a, b)",
                 "*((c) % 2 ? (const uint *)(a) : (const uint *)(b))", "((c) % 2 ? *(a) : *(b))"},
                {"__opencl_c_atomic_scope_device", "fetch_add(p, a)",
                 "atomic_fetch_add_explicit((global atomic_uint *)(p), a, memory_order_relaxed, "
                 "memory_scope_device)",
                 "atomic_add(p, a)"},
                {"__opencl_c_work_group_collective_functions", "in_group(name, a)",
                 "work_group_##name(a)", "(a)"}};

/* A helper that takes an address, and changes nothing, as the order of operands is open. */
static const char prologue[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "typedef struct { uchar low; uint high; } halves;\n"
    "uint mixed(uint *a, uint b) { return *a * 31 + b; }\n"
    "kernel void k(global uint *out, global const uint *in, uint p)\n{\n"
    "local uint tile[8], spare[8];\n"
    "uint gid = get_global_id(0), lid = get_local_id(0);\n"
    "uint v0 = in[gid], v1 = in[gid + 32], v2 = v0 >> 7, own[4] = {1, v0, v1, 4};\n"
    "uint4 q = (uint4)(v0, v1, v2, p);\n"
    "halves pair = {v0, v1};\n"
    "tile[lid] = 0;\nbarrier(1);\n";
static const char epilogue[] = "vstore4(vload4(gid, out) + q + vload4(0, own) + (uint4)(v0, v1, "
                               "v2, pair.low + pair.high), gid, out);\n}\n";

#define PICK(inventor, list) (list)[random_below(&(inventor)->random, COUNT_OF(list))]

static void expand(struct inventor *inventor, const char *pattern, unsigned depth)
{
    for (; *pattern; pattern++) {
        bool goes_deeper = depth < MAX_DEPTH && random_below(&inventor->random, 3);
        if (*pattern == 'E')
            expand(inventor, goes_deeper ? PICK(inventor, expressions) : PICK(inventor, leaves),
                   depth + 1);
        else if (*pattern == 'S' && goes_deeper && !depth)
            expand(inventor, PICK(inventor, blocks), 1);
        else if (*pattern == 'S')
            expand(inventor, PICK(inventor, statements), 0);
        else if (*pattern == 'V')
            g_string_append_printf(inventor->text, "v%u", random_below(&inventor->random, 3));
        else if (*pattern == 'N')
            g_string_append_printf(inventor->text, "%u", random_below(&inventor->random, 30));
        else
            g_string_append_c(inventor->text, *pattern);
    }
}

char *invent_options(void)
{
    GString *text = g_string_new("-w");
    if (driver_has("__opencl_c_int64"))
        g_string_append(text, " -cl-std=CL3.0");
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (driver_has(optional[i].feature))
            g_string_append_printf(text, " -DUSE_%s", optional[i].feature);
    return g_string_free(text, false);
}

char *invent_kernel(uint32_t seed, enum invented_fault fault)
{
    struct inventor inventor = {random_seeded(seed), g_string_new(NULL)};
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        g_string_append_printf(inventor.text,
                               "#ifdef USE_%s\n#define %s %s\n#else\n#define %s %s\n#endif\n",
                               optional[i].feature, optional[i].macro, optional[i].with,
                               optional[i].macro, optional[i].without);
    g_string_append(inventor.text, prologue);
    uint32_t faulty = random_below(&inventor.random, STATEMENTS);
    for (uint32_t i = 0; i < STATEMENTS; i++) {
        expand(&inventor, i == faulty ? faults[fault] : "", 0);
        expand(&inventor, random_below(&inventor.random, 5) ? "S" : PICK(&inventor, exchanges), 0);
    }
    g_string_append(inventor.text, epilogue);
    return g_string_free(inventor.text, false);
}
