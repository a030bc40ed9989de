#include "capture/choice.h"

#include "base/arena.h"
#include "base/hash.h"

enum {
    TALLY_BITS = 12,
    PROBES = 8,
    DISTINCT_LAUNCHES = 14,
    SMALL_LAUNCHES = 64,
    TINY_LAUNCHES = 256
};
enum { SMALL_SIZE = 256 << 10, TINY_SIZE = 32 << 10, SPACE_BUDGET = 64 << 20 };
/* Time is counted in bytes copied, of which a capture's commands alone cost about so many. */
enum { FIXED_COST = 64 << 10, FIRST_ALLOWANCE = 256 << 20, NS_PER_ALLOWED_BYTE = 32 };

static WHOLE_PAGES struct launch_tally {
    uint64_t code, launches;
    uint64_t signatures[DISTINCT_LAUNCHES];
} tallies[1 << TALLY_BITS];

static uint64_t spent;

/* When the table is crowded, several codes share a tally. */
static struct launch_tally *tally_of(uint64_t code)
{
    struct launch_tally *tally = NULL;
    for (size_t step = 0; step < PROBES; step++) {
        tally = &tallies[(spread(code, TALLY_BITS) + step) % (1 << TALLY_BITS)];
        if (!tally->launches)
            tally->code = code;
        if (tally->code == code)
            break;
    }
    return tally;
}

static bool is_new(struct launch_tally *tally, uint64_t signature)
{
    for (size_t i = 0; i < DISTINCT_LAUNCHES && tally->signatures[i] != signature; i++) {
        if (!tally->signatures[i]) {
            tally->signatures[i] = signature;
            return true;
        }
    }
    return false;
}

enum choice choice_make(uint64_t code, uint64_t signature)
{
    struct launch_tally *tally = tally_of(code);
    uint64_t number = ++tally->launches;
    bool is_distinct = is_new(tally, signature | 1), is_power_of_two = !(number & (number - 1));
    return number == 1                      ? CHOICE_IF_POSSIBLE
           : is_distinct || is_power_of_two ? CHOICE_IF_PLENTY
           : number <= SMALL_LAUNCHES       ? CHOICE_IF_SMALL
           : number <= TINY_LAUNCHES        ? CHOICE_IF_TINY
                                            : CHOICE_NO;
}

bool choice_afford(enum choice choice, uint64_t size, uint64_t stored, uint64_t now_ns)
{
    uint64_t divisor = choice == CHOICE_IF_POSSIBLE ? 1 : choice == CHOICE_IF_PLENTY ? 2 : 4;
    uint64_t allowance = FIRST_ALLOWANCE + now_ns / NS_PER_ALLOWED_BYTE;
    if ((choice == CHOICE_IF_TINY && size > TINY_SIZE) ||
        (choice == CHOICE_IF_SMALL && size > SMALL_SIZE) ||
        stored + size > SPACE_BUDGET / divisor || spent + size > allowance / divisor)
        return false;
    spent += size + FIXED_COST;
    return true;
}

void choice_after_fork(void)
{
    wipe(tallies, sizeof tallies);
    spent = 0;
}
