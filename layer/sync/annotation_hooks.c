/* The other end of clrace/annotate.h. */
#include "base/next.h"
#include "record/record.h"
#include "sync/sync.h"

#include <clrace/annotate.h>
#include <string.h>

enum { LONGEST_NAME = 256 };

EXPORTED clrace_receiver_ clrace_annotate;

void clrace_annotate(enum clrace_mark_ mark, const volatile void *address, const char *name)
{
    if (mark == CLRACE_BEFORE_) {
        sync_release(address);
    } else if (mark == CLRACE_AFTER_) {
        sync_acquire(address);
    } else if (mark == CLRACE_NAME_ && name) {
        struct trace_name note = {(uintptr_t)address, {name, strnlen(name, LONGEST_NAME)}};
        self_mute();
        record_note(&(struct trace_record){.kind = TRACE_NAME, .name = note});
        self_unmute();
    }
}
