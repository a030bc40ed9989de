#include "model/order/clock_memo.h"

#include "base/table.h"

enum { SLOTS = 2048 };

struct clock_answer {
    struct clock_question question;
    struct clock *result;
};

static _Thread_local struct clock_answer *answers;

static struct clock_answer *slot_for(struct clock_question question)
{
    if (!answers)
        answers = alloc_zeroed(SLOTS, sizeof *answers);
    return &answers[table_hash_word(question.branch ^ question.with << 32) % SLOTS];
}

bool clock_memo_recall(struct clock_question question, struct clock **branch)
{
    const struct clock_answer *answer = slot_for(question);
    if (answer->question.branch != question.branch || answer->question.with != question.with ||
        answer->question.work != question.work)
        return false;
    clock_replace(branch, clock_share(answer->result));
    return true;
}

void clock_memo_keep(struct clock_question question, struct clock *result)
{
    struct clock_answer *answer = slot_for(question);
    answer->question = question;
    clock_replace(&answer->result, clock_share(result));
}

void clock_memo_free(void)
{
    for (size_t i = 0; answers && i < SLOTS; i++)
        clock_drop(answers[i].result);
    free(answers);
    answers = NULL;
}
