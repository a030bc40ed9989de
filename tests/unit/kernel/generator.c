#include "generator.h"

/* In a pattern, E stands for an expression, C for a condition, S for a statement, K for a small
 * constant above 0, and B for a number of bits. */
static const char *const leaves[] = {"(uint)get_global_id(0)",
                                     "(uint)get_global_id(0)",
                                     "(uint)get_global_id(1)",
                                     "(uint)get_local_id(0)",
                                     "(uint)get_local_id(1)",
                                     "(uint)get_group_id(0)",
                                     "(uint)get_local_size(0)",
                                     "(uint)get_num_groups(1)",
                                     "x",
                                     "y",
                                     "i",
                                     "p",
                                     "q",
                                     "Ku"};
static const char *const expressions[] = {
    "(E + E)",
    "(E + E)",
    "(E * Ku + E)",
    "(E * Ku + E)",
    "(E - E)",
    "(E - Ku)",
    "(E * E)",
    "(E / Ku)",
    "(E % Ku)",
    "(E % (E | 1))",
    "(uint)((int)E / K)",
    "(uint)((int)E % K)",
    "(uint)((int)E / -3)",
    "(E >> B)",
    "(uint)((int)E >> B)",
    "(E << B)",
    "(Ku << (E & 3))",
    "(E & Ku)",
    "(E & ~Ku)",
    "(E | Ku)",
    "(E ^ Ku)",
    "(E ^ E)",
    "(E << B | E % Ku)",
    "min(E, E)",
    "(uint)max((int)E, (int)E)",
    "(uint)clamp((int)E, -K, K)",
    "abs((int)E / 2)",
    "abs_diff(E, E)",
    "(C ? E : E)",
    "(uint)(C)",
    "(uint)(char)E",
    "(uint)(ushort)E",
    "(uint)(((long)(int)E * 1000000007 + E) >> 29)",
    "mad24(E & 4095, Ku, E)",
    "hadd(E, E)",
    "(uint)rhadd((int)E, (int)E)",
    "sub_sat(E, E)",
    "(uint)add_sat((char)E, (char)E)",
    "(uint)mad_sat((uchar)E, (uchar)K, (uchar)E)",
    "mul_hi(E, 0x55555556u)",
    "rotate(E, Bu)",
    "clz(E)",
    "popcount(E)",
    "bitselect(E, E, Ku)",
    "(uint)convert_uchar_sat((int)E)",
    "(uint)convert_char_sat(E)",
    "(uint)upsample((uchar)K, (uchar)E)",
    "(uint)as_uchar4(E).y",
    "as_uint((ushort2)(E, 0))",
    "select((uint2)(E, 1), (uint2)(E, 2), (uint2)(E, 3) < Ku).x",
    "table[E % 5]",
    "array[E & 3]"};
static const char *const data[] = {"in[E & 255]", "(in[E & 255] & Ku)", "(uint)(uchar)in[E & 255]"};
static const char *const conditions[] = {"E < E",   "(int)E <= (int)E", "E == E",  "E != Ku",
                                         "E >= Ku", "(C && C)",         "(C || C)"};
static const char *const simple_statements[] = {"put(out, E, 1);",
                                                "put(out, E * 4, 4);",
                                                "put(out, E * 16, 16);",
                                                "out[E % 16384] = 1;",
                                                "x = E;",
                                                "y += E;",
                                                "array[E & 3] = E;",
                                                "put(out + 8192, E, 0);"};
static const char *const compound_statements[] = {
    "if (C) { S S }",
    "if (C) { S } else { S }",
    "if (C) return;",
    "for (uint n = E & 3, i = 0; i < n; i++) { S S }",
    "for (uint i = 0; i < 5; i++) { S if (C) break; S }",
    "for (uint n = E % 40, i = n; i < 40; i += 13) { if (C) continue; S }",
    "switch (E & 7) { case 0: S case 2: S break; case 5: break; default: S }"};

static const char preamble[] =
    "constant uint table[] = {3, 1000, 17, 0, 64};\n"
    "static void put(global uchar *out, uint at, int size)\n"
    "{\n"
    "    if (!size && (int)at > -8192 && (int)at < 8192) out[(int)at] = 1;\n"
    "    if (at > 16384 - size) return;\n"
    "    if (size == 1) out[at] = 1;\n"
    "    if (size == 4) *(global uint *)(out + at) = 0x01010101;\n"
    "    if (size == 16) vstore16((uchar16)(1), 0, out + at);\n"
    "}\n"
    "kernel void generated(global uchar *out, global const uint *in, uint variant,\n"
    "                      uint p, uint q)\n"
    "{\n"
    "    uint x = get_global_id(0), y = q, i = 0, array[4] = {5, 6, 70, 8};\n";

struct generator {
    struct random *random;
    FILE *source;
    bool reads_data;
};

#define PICK(generator, list) (list)[random_below((generator)->random, COUNT_OF(list))]

static const char *pick_expression(struct generator *generator, unsigned depth)
{
    if (!depth || !random_below(generator->random, 4))
        return PICK(generator, leaves);
    return generator->reads_data && !random_below(generator->random, 6)
               ? PICK(generator, data)
               : PICK(generator, expressions);
}

static void expand(struct generator *generator, const char *pattern, unsigned depth,
                   unsigned nesting)
{
    static const unsigned constants[] = {1, 2, 3, 4, 5, 7, 8, 12, 15, 16, 31, 32, 48, 100};
    unsigned lower = depth ? depth - 1 : 0;
    for (; *pattern; pattern++) {
        if (*pattern == 'E')
            expand(generator, pick_expression(generator, depth), lower, 0);
        else if (*pattern == 'C')
            expand(generator, depth ? PICK(generator, conditions) : conditions[0], lower, 0);
        else if (*pattern == 'S' && nesting && random_below(generator->random, 2))
            expand(generator, PICK(generator, compound_statements), 2, nesting - 1);
        else if (*pattern == 'S')
            expand(generator, PICK(generator, simple_statements), 3, 0);
        else if (*pattern == 'K')
            fprintf(generator->source, "%u", PICK(generator, constants));
        else if (*pattern == 'B')
            fprintf(generator->source, "%u", 1 + random_below(generator->random, 5));
        else
            fputc(*pattern, generator->source);
    }
}

char *generate_kernel(struct random *random, unsigned variants, bool reads_data)
{
    char *text;
    size_t size;
    struct generator generator = {random, open_memstream(&text, &size), reads_data};
    fputs(preamble, generator.source);
    for (unsigned variant = 0; variant < variants; variant++) {
        fprintf(generator.source, "    if (variant == %u) { ", variant);
        expand(&generator, "S S put(out, E + x, 1); return; }\n", 2, 2);
    }
    fputs("}\n", generator.source);
    fclose(generator.source);
    return text;
}

const struct kernel_launch *generate_launch(struct random *random, struct fixture_launch *launch,
                                            unsigned variant, const uint32_t local[2],
                                            bool is_ragged)
{
    uint32_t global[2], offset[2];
    for (int d = 0; d < 2; d++) {
        global[d] = local[d] * (1 + random_below(random, d ? 3 : 12));
        global[d] += is_ragged ? random_below(random, local[d]) : 0;
        offset[d] = random_below(random, 2) ? random_below(random, 50) : 0;
    }
    uint32_t p = random_below(random, 300), q = random_below(random, 40) - 10;
    char *text = alloc_format("%ux%u/%ux%u+%ux%u buffer:%d buffer:%d %u %u %u", global[0],
                              global[1], local[0], local[1], offset[0], offset[1], GENERATED_BYTES,
                              4 * GENERATED_WORDS, variant, p, q);
    fixture_launch(launch, text);
    free(text);
    return &launch->launch;
}
