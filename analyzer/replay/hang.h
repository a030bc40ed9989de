/* Says what a program that was killed had been waiting for. A zeroed hang is ready. */
#ifndef CLRACE_REPLAY_HANG_H
#define CLRACE_REPLAY_HANG_H

#include "rules/rules.h"

struct hang {
    struct latest_command *commands;
    ARRAY(struct site) blocked_calls;
};

void hang_note_command(struct hang *hang, struct command *command);
/* Takes a call that has not returned, and any call that then does. */
void hang_note_blocked(struct hang *hang, const struct trace_record *record);
void hang_note_return(struct hang *hang, const struct trace_record *record);
/* Adds a remark for each such call that no finding explains, and lets go of all that it holds. */
void hang_finish(struct hang *hang, struct rules *rules);

#endif
