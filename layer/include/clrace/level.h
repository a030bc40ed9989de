/* How much a run checks. The command chooses, the layer obeys, and the trace remembers. */
#ifndef CLRACE_LEVEL_H
#define CLRACE_LEVEL_H

/* Each does all that those before it do. The numbers are part of the trace format. */
enum level {
    LEVEL_FAST,     /* records calls: adds no command, event or retain, and protects no page */
    LEVEL_STANDARD, /* also watches host memory and captures launches, within a budget */
    LEVEL_FULL,     /* the same for every launch, group and loan */
    LEVEL_COUNT
};

/* Ends with a null pointer. */
static inline const char *const *level_names(void)
{
    static const char *const names[LEVEL_COUNT + 1] = {"fast", "standard", "full"};
    return names;
}

#endif
