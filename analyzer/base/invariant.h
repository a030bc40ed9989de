/* What the analyzer's own code guarantees, whatever the input: never use it to check a trace.
 * Checked in builds with tests, optimised or not; other builds do not evaluate the condition. */
#ifndef CLRACE_BASE_INVARIANT_H
#define CLRACE_BASE_INVARIANT_H

_Noreturn void invariant_failed(const char *condition, const char *file, int line);

#ifdef CLRACE_INVARIANTS
#define INVARIANT(condition) \
    (__builtin_expect(!(condition), 0) ? invariant_failed(#condition, __FILE__, __LINE__) : (void)0)
#else
#define INVARIANT(condition) ((void)sizeof(!(condition)))
#endif

#endif
