/* The CLRACE_* variables. */
#ifndef CLRACE_RECORD_OPTIONS_H
#define CLRACE_RECORD_OPTIONS_H

#include <clrace/level.h>
#include <stdbool.h>
#include <stdint.h>

enum live_mode { LIVE_REPORT, LIVE_ABORT, LIVE_OFF };

enum guard_means {
    GUARD_WATCHPOINTS = 1,
    GUARD_PAGES = 2,
    GUARD_HASHES = 4,
    GUARD_STEPS = 8,
    GUARD_ALL = 15
};

enum { MAX_STACK_DEPTH = 128 };

struct options {
    const char *trace;        /* the pattern as given, or NULL for no file */
    const char *directory;    /* where the process started; NULL if unknown */
    const char *data_folder;  /* NULL to put the data file beside the trace */
    const char *force, *stop; /* see clrace/schedule.h; NULL for none */
    enum level level;
    unsigned guards; /* enum guard_means bits */
    enum live_mode live;
    uint32_t stack_depth; /* from 1 to MAX_STACK_DEPTH */
    uint64_t max_size;
    uint64_t run_id;
    bool disabled;
    bool records_arguments;
};

/* Filled in by options_read. */
extern struct options options;

/* Reads the environment, once. It runs from a constructor, or at the first OpenCL call if that
 * comes earlier. It uses malloc. */
void options_read(void);
/* Prints a line for each bad value. This waits for the first OpenCL call, as the shells and tools
 * around a program inherit the variables too. */
void options_complain(void);

/* Sets a variable of the environment, also before main. */
void options_export(const char *name, const char *value);

#endif
