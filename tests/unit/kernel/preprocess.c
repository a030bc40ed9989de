/* The preprocessor, held against clang's on examples and on seeded random programs. */
#include "kernel/preprocess/preprocess.h"
#include "kernel/compile/tools.h"
#include "kernel/preprocess/lexer.h"
#include "unit.h"

static const struct source_file header = {"self.h", "self", "#include \"self.h\"\n", 18};

static struct world_macro no_macro(void *context, const char *name, bool is_in_condition)
{
    (void)context, (void)is_in_condition;
    return (struct world_macro){NULL, !strcmp(name, "UNSURE")};
}

static void foresee(void *context, const char *name)
{
    (void)context, (void)name;
}

static struct world_file include(void *context, struct inclusion inclusion)
{
    (void)context;
    return (struct world_file){strcmp(inclusion.name, header.title) ? NULL : &header, false};
}

static struct world_macro has_include(void *context, struct inclusion inclusion)
{
    return (struct world_macro){include(context, inclusion).file ? "1" : NULL, false};
}

static struct preprocessed ours(const char *text, size_t size)
{
    struct world world = {NULL, no_macro, foresee, include, has_include};
    return preprocess(&world, &(struct source_file){"options", "options", "", 0},
                      &(struct source_file){"main", "main", text, size});
}

/* The tokens outside directives, a blank after each. */
static char *canonical(const char *text)
{
    struct spliced source = {.text = (char *)text};
    struct lexer lexer = lexer_start(&source);
    GString *result = g_string_new("");
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (token.starts_line && token_is(token, "#"))
            while (lexer_next_in_line(&lexer).kind != TOKEN_END)
                continue;
        else
            g_string_append_printf(result, "%.*s ", (int)token.size, token.text);
    }
    return g_string_free(result, false);
}

static void assert_as_clang(const char *text)
{
    char *words[] = {(char *)"-xcl",
                     (char *)"--target=spir64",
                     (char *)"-cl-no-stdinc",
                     (char *)"-E",
                     (char *)"-P",
                     (char *)"-w",
                     (char *)"-"};
    struct sandbox_result clang = tools_run(TOOL_CLANG, &(strings){words, COUNT_OF(words), 0},
                                            (struct text){(char *)text, strlen(text)});
    struct preprocessed result = ours(text, strlen(text));
    if (clang.outcome != SANDBOX_DONE || result.error)
        fail_msg("%s\n%s", clang.messages.data, result.error);
    char *expected = canonical(clang.output.data), *found = canonical(result.text->str);
    size_t same = 0;
    while (expected[same] && expected[same] == found[same])
        same++;
    size_t from = same > 60 ? same - 60 : 0;
    if (expected[same] != found[same])
        fail_msg("clang: %.200s\nours:  %.200s", expected + from, found + from);
    free(expected);
    free(found);
    preprocessed_free(&result);
    sandbox_result_free(&clang);
}

static void agrees_on_hard_examples(void **state)
{
    (void)state;
    assert_as_clang(
        "\xef\xbb\xbf#define Q(...) #__VA_ARGS__\r\n#define S(...) Q(__VA_ARGS__)\r"
        "#define JOIN(a, b) a ## b\n#define J3(a, b, c) a ## b ## c\n#define NONE\n"
        "#define me me + you\n#define you me * 2\nme you\n"
        "#define call(f) f(1)\n#define twice(x) x x\n#define late twice\ncall(late) late\n(7) "
        "late;\n"
        "#define open twice(\nopen 3)\n"
        "J3(,,) J3(a,,) J3(,b,) J3(,,c) J3(a,,c) J3(1,e,+) JOIN(<,<=) JOIN(tw,ice)(z)\n"
        "S(  a  +b  \"q\\\"\\n\" '\\''  /* c */ NONE d ) S() S(JOIN(a,b) late(x))\n"
        "#define log(f, ...) p(f, ## __VA_ARGS__)\n#define named(rest...) [rest]\n"
        "log(1) log(1, 2, (3, 4)) named() named(a, b)\n"
        "#define opt(a, ...) f(a __VA_OPT__(, (__VA_ARGS__)) __VA_OPT__())\n"
        "opt(1) opt(1,) opt(1, NONE) opt(1, 2, 3) S(opt(1, 2))\n"
        "#define glue(a, ...) a ## __VA_OPT__(__VA_ARGS__ x a ## a) ## z\n"
        "glue(p) glue(p, LATE) glue(, late) glue()\n"
        "#define minus -\n-minus minus- twice(+) 1.e+NONE x.NONE\n"
        "spl\\\nit \"str\\  \ning\" // comment \\\n still a comment\n"
        "/* a\n */ # /* b\n */ define LATE 5\nLATE __LINE__ __COUNTER__ __COUNTER__\n"
        "%:define DI(a) %:a\nDI(x) ?\?( ?\?)\n"
        "#if 0\ndon't /* \n#else\n#endif\n#line 70\n__LINE__\n"
        "#pragma push_macro(\"LATE\")\n#undef LATE\nLATE\n#pragma pop_macro(\"LATE\")\nLATE\n"
        "twice(a\n#ifdef LATE\nb\n#else\nc\n#endif\n)\n"
        "#define HAS(x) defined(has_ ## x)\n#define has_it\n#if HAS(it) && "
        "!HAS(other)\nyes\n#endif\n"
        "#if 'a' == 97 && '\\n' == 10 && '\\xff' < 0 && '\\0' == 0 && 0x10 == 020 && true\nyes\n"
        "#endif\n#if 0xffffffffffffffff > 0 && -1 > 0u && (1 ? -1 : 0u) > 0\nyes\n#endif\n"
        "#if 1\n#elif 1 +\n#endif\n#if 0 && 1 / 0\n#elif defined LATE\nyes\n#endif\n");
}

static const char *pick(GRand *random, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (int)count)];
}

#define PICK(random, ...) \
    pick(random, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

/* Macros A and B are object-like; F takes one argument, and G two. */
static void add_phrase(GString *text, GRand *random, bool has_parameters, int depth)
{
    for (int left = g_rand_int_range(random, 0, 4); left > 0; left--) {
        int kind = g_rand_int_range(random, 0, depth > 0 ? 7 : 4);
        if (kind >= 4) {
            g_string_append(text, kind == 4 ? " G(" : " F(");
            add_phrase(text, random, has_parameters, depth - 1);
            g_string_append(text, kind == 4 ? "," : "");
            add_phrase(text, random, has_parameters, depth - 1);
            g_string_append(text, ")");
        } else if (kind >= 2 && has_parameters) {
            g_string_append(text, PICK(random, " p", " p", " #p", " (p)", " JOIN(A,)"));
        } else {
            g_string_append(text,
                            PICK(random, " A", " B", " x", "+", " 1", " F", " JOIN(,B)", "()"));
        }
    }
}

static void add_expression(GString *text, GRand *random, int depth)
{
    int kind = depth ? g_rand_int_range(random, 0, 6) : 0;
    if (!kind) {
        g_string_append(text, PICK(random, "0", "1", "7", "3u", "0xffffffff", "none", "defined A",
                                   "defined(none)", "4294967296L"));
        return;
    }
    g_string_append(text, kind == 1 ? PICK(random, "- (", "~(", "!(", "(") : "(");
    add_expression(text, random, depth - 1);
    if (kind == 2) {
        g_string_append(text, PICK(random, " / 3", " % 5u", " / -2", " << 3", " >> 2"));
    } else if (kind == 3) {
        g_string_append(text, " ? ");
        add_expression(text, random, depth - 1);
        g_string_append(text, " : ");
        add_expression(text, random, depth - 1);
    }
    for (int left = kind > 3 ? kind - 3 : 0; left > 0; left--) {
        g_string_append(text, PICK(random, " + ", " - ", " * ", " & ", " | ", " ^ ", " && ", " || ",
                                   " < ", " > ", " <= ", " >= ", " == ", " != "));
        add_expression(text, random, depth - 1);
    }
    g_string_append(text, ")");
}

static void agrees_on_random_programs(void **state)
{
    (void)state;
    static const char *const heads[] = {"A ", "B ", "F(p) ", "G(p, q) q"};
    GRand *random = g_rand_new_with_seed(11);
    GString *text = g_string_new("#define JOIN(a, b) a ## b\n");
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < COUNT_OF(heads); i++) {
            g_string_append_printf(text, "#undef %c\n#define %s", *heads[i], heads[i]);
            add_phrase(text, random, i >= 2, 1);
            g_string_append(text, "\n");
        }
        add_phrase(text, random, false, 2);
        g_string_append_printf(text, "; round%d\n#if ", round);
        add_expression(text, random, 3);
        g_string_append(text, "\nyes\n#elif 0 > ");
        add_expression(text, random, 2);
        g_string_append(text, "\nnegative\n#endif\n");
    }
    assert_as_clang(text->str);
    g_string_free(text, true);
    g_rand_free(random);
}

static void assert_error(const char *text, const char *words)
{
    struct preprocessed result = ours(text, strlen(text));
    if (!result.error || !strstr(result.error, words))
        fail_msg("expected '%s', found '%s'", words, result.error);
    preprocessed_free(&result);
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    assert_error("\n  #include <gone.h>", "main:2:12: error: 'gone.h' file not found");
    assert_error("#error it's  so", "it's");
    assert_error("#if 1\n", "no #endif");
    assert_error("#else\n", "has no #if");
    assert_error("#if 1 +\n#endif", "malformed");
    assert_error("#define F(a, b)\nF(1)", "number of arguments");
    assert_error("#define F(a)\nF(1", "do not end");
    assert_error("#define F(...) __VA_OPT__((a)", "malformed");
    assert_error("#define F(...) __VA_OPT__(a ##)", "malformed");
    assert_error("#define H #\nH include \"/dev/zero\"", "outside any directive");
}

static void stops_at_its_limits(void **state)
{
    (void)state;
    assert_error("#include \"self.h\"", "nested over 200");
    GString *text = g_string_new("#define F(x) x\n");
    for (int i = 0; i < 600; i++)
        g_string_append(text, i < 300 ? "F(" : ")");
    assert_error(text->str, "nested over 256");
    g_string_assign(text,
                    "#define F(x) x x x x x x x x x x x x x x x x\nF(F(F(F(F(F(F(F(1))))))))");
    assert_error(text->str, "million tokens");
    g_string_assign(text, "#if ");
    for (int i = 0; i < 100000; i++)
        g_string_append(text, "(");
    assert_error(text->str, "malformed");
    g_string_free(text, true);
}

/* Whatever it is given, it ends with an error or with text that holds no directive of the input. */
static void survives_random_fragments(void **state)
{
    (void)state;
    GRand *random = g_rand_new_with_seed(12);
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        GString *text = g_string_new("");
        for (int left = g_rand_int_range(random, 1, 24); left > 0; left--)
            g_string_append(text, PICK(random, "\n#if ", "\n#else", "\n#endif\n", "\n#define ",
                                       "\n#define F(", "\n#undef ", "\n#include ", "\n#line ",
                                       "\n#pragma ", "\n#ifdef UNSURE\n", "\n#elif ", "F", "A ",
                                       "UNSURE ", "(", ")", ")", ",", "#", "##", "...",
                                       "__VA_ARGS__", "\"", "'", "\\", "\n", "/*", "*/", "1", "<",
                                       ">", "{", "}", ";", "defined ", "_Pragma(", "__has_include(",
                                       "\"x\"", "push_macro(", "__FILE__", "?", ":", "enum "));
        struct preprocessed result = ours(text->str, text->len);
        accepted += !result.error;
        assert_true(result.error || !strstr(result.text->str, "\n#include"));
        preprocessed_free(&result);
        g_string_free(text, true);
    }
    assert_true(accepted > 500);
    g_rand_free(random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_on_hard_examples), cmocka_unit_test(agrees_on_random_programs),
        cmocka_unit_test(names_what_is_wrong), cmocka_unit_test(stops_at_its_limits),
        cmocka_unit_test(survives_random_fragments)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
