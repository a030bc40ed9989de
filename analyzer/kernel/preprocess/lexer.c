#include "kernel/preprocess/lexer.h"

#include "base/files.h"

#include <glib.h>

/* The letter at `*at`, which may be spelt as a trigraph or, for a line end, in any system's way. */
static char take_letter(const char **at, const char *end)
{
    static const char trigraphs[] = "=/'()!<>-", meanings[] = "#\\^[]|{}~";
    char letter = *(*at)++;
    if (letter == '\r') {
        *at += *at < end && **at == '\n';
        return '\n';
    }
    if (letter != '?' || end - *at < 2 || **at != '?')
        return (char)(letter ? letter : ' ');
    const char *trigraph = (*at)[1] ? strchr(trigraphs, (*at)[1]) : NULL;
    if (!trigraph)
        return letter;
    *at += 2;
    return meanings[trigraph - trigraphs];
}

struct spliced spliced_from(const char *text, size_t size)
{
    struct spliced source = {.text = alloc_bytes(size + 1)};
    const char *end = text + size;
    for (const char *at = text + files_mark_size(text, size); at < end;) {
        char letter = take_letter(&at, end);
        const char *after = at;
        while (letter == '\\' && after < end && (*after == ' ' || *after == '\t'))
            after++;
        if (letter == '\\' && after < end && take_letter(&after, end) == '\n') {
            ARRAY_PUSH(&source.joints, source.size);
            at = after;
        } else {
            source.text[source.size++] = letter;
        }
    }
    source.text[source.size] = '\0';
    return source;
}

void spliced_free(struct spliced *source)
{
    free(source->text);
    ARRAY_FREE(&source->joints);
}

struct lexer lexer_start(const struct spliced *source)
{
    return (struct lexer){source, source->text, source->text, .line = 1, .starts_line = true};
}

static void pass_line_end(struct lexer *lexer)
{
    lexer->line++;
    lexer->line_start = ++lexer->at;
}

static void skip_comment(struct lexer *lexer)
{
    for (lexer->at += 2; *lexer->at && (lexer->at[0] != '*' || lexer->at[1] != '/');) {
        if (*lexer->at == '\n')
            pass_line_end(lexer);
        else
            lexer->at++;
    }
    lexer->at += *lexer->at ? 2 : 0;
}

static void skip_space(struct lexer *lexer, bool passes_line_ends)
{
    for (;;) {
        const char *at = lexer->at;
        if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v') {
            lexer->at++;
        } else if (*at == '\n' && passes_line_ends) {
            pass_line_end(lexer);
            lexer->starts_line = true;
        } else if (at[0] == '/' && at[1] == '/') {
            lexer->at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            skip_comment(lexer);
        } else {
            return;
        }
    }
}

static void pass_joints(struct lexer *lexer)
{
    const struct spliced *source = lexer->source;
    for (; lexer->joints_passed < source->joints.count; lexer->joints_passed++, lexer->line++) {
        const char *joint = source->text + source->joints.items[lexer->joints_passed];
        if (joint > lexer->at)
            return;
        lexer->line_start = MAX(lexer->line_start, joint);
    }
}

static bool is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static const char *end_of_number(const char *at)
{
    for (at++; is_name_letter(*at) || *at == '.' ||
               ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]));)
        at++;
    return at;
}

/* One that is left open ends with its line. */
static const char *end_of_quoted(const char *opening)
{
    const char *at = opening + 1;
    while (*at && *at != '\n' && *at != *opening)
        at += *at == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    return at + (*at == *opening);
}

static size_t size_of_mark(const char *at)
{
    static const char pairs[] = "##->++--<<>><=>===!=&&||+=-=*=/=%=&=|=^=<::><%%>%:::";
    if (!strncmp(at, "%:%:", 4))
        return 4;
    if (!strncmp(at, "...", 3) || !strncmp(at, "<<=", 3) || !strncmp(at, ">>=", 3))
        return 3;
    for (const char *pair = pairs; *pair; pair += 2)
        if (at[0] == pair[0] && at[1] == pair[1])
            return 2;
    return 1;
}

static void replace_digraph(struct token *token)
{
    static const char *const digraphs[][2] = {{"<:", "["}, {":>", "]"}, {"<%", "{"},
                                              {"%>", "}"}, {"%:", "#"}, {"%:%:", "##"}};
    for (size_t i = 0; token->size > 1 && i < COUNT_OF(digraphs); i++) {
        if (token_is(*token, digraphs[i][0])) {
            token->text = digraphs[i][1];
            token->size /= 2;
        }
    }
}

static struct token take_token(struct lexer *lexer, bool passes_line_ends)
{
    const char *before = lexer->at;
    skip_space(lexer, passes_line_ends);
    pass_joints(lexer);
    const char *at = lexer->at;
    struct token token = {.text = at,
                          .line = lexer->line,
                          .column = (uint32_t)(at - lexer->line_start),
                          .starts_line = lexer->starts_line,
                          .follows_space = at != before};
    if (!*at || *at == '\n')
        return token;
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
        token.kind = TOKEN_NUMBER;
        at = end_of_number(at);
    } else if (is_name_letter(*at)) {
        token.kind = TOKEN_NAME;
        while (is_name_letter(*at))
            at++;
    } else if (*at == '"' || *at == '\'') {
        token.kind = TOKEN_QUOTED;
        at = end_of_quoted(at);
    } else {
        token.kind = TOKEN_MARK;
        at += size_of_mark(at);
    }
    token.size = (uint32_t)(at - token.text);
    if (token.kind == TOKEN_MARK)
        replace_digraph(&token);
    lexer->at = at;
    lexer->starts_line = false;
    return token;
}

struct token lexer_next(struct lexer *lexer)
{
    return take_token(lexer, true);
}

struct token lexer_next_in_line(struct lexer *lexer)
{
    return take_token(lexer, false);
}

bool token_is_any(struct token token, const char *const *texts)
{
    while (*texts && !token_is(token, *texts))
        texts++;
    return *texts;
}

char *tokens_spell(const struct token *first, size_t count)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        if (i && first[i].follows_space)
            g_string_append_c(text, ' ');
        g_string_append_len(text, first[i].text, first[i].size);
    }
    return g_string_free(text, false);
}
