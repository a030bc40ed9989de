/* What the parts of the preprocessor share. */
#ifndef CLRACE_KERNEL_PREPROCESS_STATE_H
#define CLRACE_KERNEL_PREPROCESS_STATE_H

#include "kernel/preprocess/dependence.h"
#include "kernel/preprocess/expander.h"
#include "kernel/preprocess/output.h"
#include "kernel/preprocess/result.h"

struct lexed_file {
    UT_hash_handle hh;
    const struct source_file *file;
    struct spliced spliced;
    bool is_once;
    size_t last_gap; /* the last that included it, from 1 */
};

struct open_file {
    struct lexed_file *lexed;
    struct lexer lexer;
    size_t outer_branches;
    bool is_for_macros;
    const char *title; /* these two as #line has set them */
    uint32_t line_shift;
};

/* The current branch of an #if. */
struct branch {
    bool is_taken;
    const char *doubt; /* about whether it is taken */
    /* Of the branches up to this one. */
    bool one_is_taken, one_is_sure, has_else;
    const char *earlier_doubt;
};

struct preprocessor {
    struct expander expander;
    struct dependence dependence;
    struct token_output output;
    struct lexed_file *lexed_files;
    ARRAY(struct open_file) files;
    ARRAY(struct branch) branches;
    size_t gaps;           /* stretches of text that were guessed away, and have ended */
    struct token position; /* for errors */
    struct preprocessed *result;
};

static inline struct open_file *current_file(const struct preprocessor *preprocessor)
{
    return &preprocessor->files.items[preprocessor->files.count - 1];
}

static inline struct branch current_branch(const struct preprocessor *preprocessor)
{
    size_t count = preprocessor->branches.count;
    return count ? preprocessor->branches.items[count - 1] : (struct branch){.is_taken = true};
}

static inline void doubt_everything(struct preprocessor *preprocessor, const char *doubt)
{
    if (doubt && !preprocessor->result->general_doubt)
        preprocessor->result->general_doubt = alloc_string(doubt);
}

#endif
