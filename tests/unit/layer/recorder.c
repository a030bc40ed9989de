#include "recorder.h"

#include "record/record.h"
#include "record/thread.h"
#include "sync/self.h"

#include <unistd.h>

_Thread_local struct thread_state this_thread;
_Thread_local struct self self;
_Atomic enum file_state file_state = FILE_GROWING;
atomic_bool self_opencl_is_in_use = true;
void (*recorder_on_note)(const struct trace_record *note);

struct thread_clock *self_make_clock(void)
{
    return NULL;
}

uint32_t thread_become_actor(void)
{
    this_thread.id = (uint32_t)gettid();
    return this_thread.actor;
}

/* Stamps then simply count up. */
uint64_t stopwatch_now(void)
{
    return 0;
}

void record_note(struct trace_record *note)
{
    note->actor = this_thread.actor;
    note->entry_ns = thread_stamp();
    recorder_on_note(note);
}
