/* The language of CLRACE_FORCE and CLRACE_STOP, and what the layer tells its launcher about it.
 * docs/proving.md describes it. */
#ifndef CLRACE_SCHEDULE_H
#define CLRACE_SCHEDULE_H

#include <clrace/naming.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum {
    SCHEDULE_MOST_STEPS = 512,
    SCHEDULE_MOST_CALLS = 3,
    SCHEDULE_MOST_MS = 24 * 60 * 60 * 1000,
    SCHEDULE_MOST_BYTES = 16 << 20
};

/* In place of a lineage, a and b stand for two threads: each for the first that comes to a call of
 * that letter. With "all" the calls of every thread count. */
#define SCHEDULE_THREAD_ALL (NAMING_CALLBACKS - 3)
#define SCHEDULE_THREAD_A (NAMING_CALLBACKS - 2)
#define SCHEDULE_THREAD_B (NAMING_CALLBACKS - 1)

static const char *const thread_words[] = {"all", "a", "b"};

static inline bool schedule_is_loose(uint32_t thread)
{
    return thread >= SCHEDULE_THREAD_ALL && thread <= SCHEDULE_THREAD_B;
}

/* A step holds its last call. */
enum schedule_kind {
    STEP_GATE,   /* the command waits for an event until the first call's command is complete */
    STEP_PAUSE,  /* the same, but its thread waits before it enqueues it */
    STEP_TURN,   /* each call waits until the one before it has returned */
    STEP_REACH,  /* the command waits until the first call begins; with none, until the exit */
    STEP_FLUSH,  /* the command waits until its queue is flushed; any first call needs it */
    STEP_HASTEN, /* the enqueue returns only when the command is complete */
    STEP_DELAY,  /* the call's thread waits for all of the time */
    STEP_HIDE,   /* the same, and then so does the call that finds the command complete */
    STEP_WATCH,  /* nothing is held */
    STEP_KIND_COUNT
};

static const struct {
    const char *word;
    uint8_t least_calls, most_calls;
} step_forms[STEP_KIND_COUNT] = {{"gate", 2, 2},  {"pause", 2, 2}, {"turn", 2, 3},
                                 {"reach", 1, 2}, {"flush", 1, 2}, {"hasten", 1, 1},
                                 {"delay", 1, 1}, {"hide", 1, 1},  {"watch", 1, 1}};

/* KIND:CALL[-CALL...]:MS[:meet][:xREPEATS][:bytesAFTER=BUFFER+OFFSET+SIZE] */
struct schedule_step {
    enum schedule_kind kind;
    uint32_t call_count;
    struct call_name calls[SCHEDULE_MOST_CALLS];
    uint32_t patience_ms; /* after which each hold ends by itself */
    bool meets;           /* the first call waits until the second has begun */
    uint32_t repeats;     /* a delay applies to so many occurrences in a row */
    /* Bytes to show the launcher once the command of calls[after] is complete. */
    struct schedule_bytes {
        uint32_t after;
        struct call_name buffer; /* the call that creates it */
        uint64_t offset, size;   /* a size of 0 for none */
    } bytes;
};

enum news_kind {
    NEWS_PROGRESS, /* one of the step's calls has begun or returned */
    NEWS_KEPT,     /* a hold has ended because its condition came true */
    NEWS_EXPIRED,  /* it has ended by itself */
    NEWS_DELAYING, /* a delay before a call has begun */
    NEWS_LASTED,   /* it has ended, or a call that is watched has */
    NEWS_REVEALED, /* the delay of the call that found a command complete has ended */
    NEWS_BYTES     /* they come in a file */
};

struct schedule_news {
    uint32_t step, kind;
    uint32_t reached, done; /* a bit for each of the step's calls */
    uint32_t has_met, is_exiting;
    uint32_t thread, occurrence; /* of the call that a delay is about */
    uint64_t is_foreign;         /* another thread has revealed the command */
    uint64_t begin_ns, end_ns;   /* of the delay or the watched call, on the trace's clock */
};

struct name_text {
    char text[sizeof "ffffffff.ffffffff.4294967295.4294967295"];
};

static inline struct name_text schedule_name_text(struct call_name name)
{
    struct name_text written;
    char lineage[sizeof "4294967295"];
    snprintf(lineage, sizeof lineage, "%" PRIu32, name.thread);
    snprintf(written.text, sizeof written.text, "%" PRIx32 ".%" PRIx32 ".%s.%" PRIu32, name.build,
             name.site,
             schedule_is_loose(name.thread) ? thread_words[name.thread - SCHEDULE_THREAD_ALL]
                                            : lineage,
             name.occurrence);
    return written;
}

/* Each of these moves `*text` past what it accepts. */

static inline bool schedule_take_word(const char **text, const char *word)
{
    bool is_there = strncasecmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static inline bool schedule_take_number(const char **text, unsigned base, uint64_t least,
                                        uint64_t most, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    const char *next = *text, *digit;
    for (*number = 0; (digit = memchr(digits, *next >= 'A' ? *next | ' ' : *next, base)); next++)
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, (uint64_t)(digit - digits), number))
            return false;
    if (next == *text || *number < least || *number > most)
        return false;
    *text = next;
    return true;
}

static inline bool schedule_take_field(const char **text, unsigned base, uint32_t least,
                                       uint32_t most, uint32_t *field)
{
    uint64_t number;
    bool is_taken = schedule_take_number(text, base, least, most, &number);
    *field = (uint32_t)number;
    return is_taken;
}

static inline bool schedule_take_thread(const char **text, uint32_t *thread)
{
    for (uint32_t i = 0; i < sizeof thread_words / sizeof *thread_words; i++) {
        *thread = SCHEDULE_THREAD_ALL + i;
        if (schedule_take_word(text, thread_words[i]))
            return true;
    }
    return schedule_take_field(text, 10, 0, UINT32_MAX, thread);
}

static inline bool schedule_take_name(const char **text, struct call_name *name)
{
    return schedule_take_field(text, 16, 0, UINT32_MAX, &name->build) &&
           schedule_take_word(text, ".") &&
           schedule_take_field(text, 16, 0, UINT32_MAX, &name->site) &&
           schedule_take_word(text, ".") && schedule_take_thread(text, &name->thread) &&
           schedule_take_word(text, ".") &&
           schedule_take_field(text, 10, 1, UINT32_MAX, &name->occurrence);
}

static inline bool schedule_take_bytes(const char **text, struct schedule_step *step)
{
    struct schedule_bytes *bytes = &step->bytes;
    return schedule_take_field(text, 10, 0, step->call_count - 1, &bytes->after) &&
           schedule_take_word(text, "=") && schedule_take_name(text, &bytes->buffer) &&
           schedule_take_word(text, "+") &&
           schedule_take_number(text, 10, 0, INT64_MAX, &bytes->offset) &&
           schedule_take_word(text, "+") &&
           schedule_take_number(text, 10, 1, SCHEDULE_MOST_BYTES, &bytes->size);
}

/* Gives NULL, or what it expected. */
static inline const char *schedule_take_step(const char **text, struct schedule_step *step)
{
    *step = (struct schedule_step){.repeats = 1};
    while (step->kind < STEP_KIND_COUNT && !schedule_take_word(text, step_forms[step->kind].word))
        step->kind++;
    if (step->kind == STEP_KIND_COUNT)
        return "a step, such as gate or turn";
    while (step->call_count < step_forms[step->kind].most_calls &&
           schedule_take_word(text, step->call_count ? "-" : ":"))
        if (!schedule_take_name(text, &step->calls[step->call_count++]))
            return "the name of a call";
    if (step->call_count < step_forms[step->kind].least_calls)
        return "the name of a call";
    if (!schedule_take_word(text, ":") ||
        !schedule_take_field(text, 10, 1, SCHEDULE_MOST_MS, &step->patience_ms))
        return "a colon and milliseconds, up to a day";
    step->meets = step->kind <= STEP_TURN && schedule_take_word(text, ":meet");
    if ((step->kind == STEP_DELAY || step->kind == STEP_HIDE) && schedule_take_word(text, ":x") &&
        !schedule_take_field(text, 10, 1, UINT32_MAX, &step->repeats))
        return "a number of occurrences";
    if (schedule_take_word(text, ":bytes") && !schedule_take_bytes(text, step))
        return "a range of a buffer";
    return NULL;
}

static inline void schedule_skip_space(const char **text)
{
    *text += strspn(*text, " \t\r\n");
}

/* Steps are separated by commas, and there may be none. Gives NULL, or what it expected where it
 * leaves `*text`. */
static inline const char *
schedule_parse(const char **text, struct schedule_step steps[SCHEDULE_MOST_STEPS], size_t *count)
{
    *count = 0;
    schedule_take_word(text, "\xef\xbb\xbf");
    for (schedule_skip_space(text); **text; schedule_skip_space(text)) {
        if (*count && !schedule_take_word(text, ","))
            return "a comma or the end";
        if (*count == SCHEDULE_MOST_STEPS)
            return "at most 512 steps";
        schedule_skip_space(text);
        const char *expected = schedule_take_step(text, &steps[(*count)++]);
        if (expected)
            return expected;
    }
    return NULL;
}

/* The same for the one name of CLRACE_STOP. With none, the occurrence is 0. */
static inline const char *schedule_parse_stop(const char **text, struct call_name *name)
{
    *name = (struct call_name){0};
    schedule_take_word(text, "\xef\xbb\xbf");
    schedule_skip_space(text);
    if (**text && !schedule_take_name(text, name))
        return "the name of a call";
    schedule_skip_space(text);
    return **text ? "the end" : NULL;
}

/* Takes the variable, what was expected, and the position. */
#define SCHEDULE_MALFORMED "%s is malformed: expected %s at character %td"

#endif
