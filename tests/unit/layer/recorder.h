/* Stands in for the recorder. */
#ifndef CLRACE_UNIT_LAYER_RECORDER_H
#define CLRACE_UNIT_LAYER_RECORDER_H

#include <clrace/records.h>

/* Gets each note, stamped. */
extern void (*recorder_on_note)(const struct trace_record *note);

#endif
