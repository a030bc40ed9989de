#include "calls/signature.h"

#include <string.h>

enum trace_object signature_type(char letter)
{
    static const char letters[] = "CQMAPKESBH";
    _Static_assert(sizeof letters - 1 == TRACE_OBJECT_COUNT, "in the order of enum trace_object");
    return (enum trace_object)(strchrnul(letters, letter) - letters);
}

struct arguments signature_arguments(const char *signature, uint64_t first, va_list rest)
{
    struct arguments arguments = {0};
    for (size_t i = 0; signature[i]; i++) {
        uint64_t value = i ? va_arg(rest, uint64_t) : first;
        /* The upper half of a 32-bit argument's register or stack slot is undefined. */
        arguments.words[arguments.count++] = signature[i] == 'i' ? (uint32_t)value : value;
    }
    return arguments;
}

/* The caller removes the arguments again, so a function can be given more than it takes. */
uint64_t signature_forward(const struct call *call, const struct arguments *arguments)
{
    const uint64_t *words = arguments->words;
    uint64_t (*function)(uint64_t, ...) = call->entrance->target;
    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
                    words[8], words[9], words[10], words[11], words[12], words[13], words[14],
                    words[15]);
}

void signature_describe(struct call *call, const uint64_t *words)
{
    const char *signature = call->entrance->signature;
    size_t count = strlen(signature);
    call->record.other.arguments = call_copy_words(call, words, count);
    for (size_t i = 0; i < count; i++)
        if (signature_type(signature[i]) != TRACE_OBJECT_COUNT)
            call_use(call, signature_type(signature[i]), words[i]);
}
