/* Whose macro a name could be, to judge by its spelling. */
#ifndef CLRACE_KERNEL_COMPILE_SPELLING_H
#define CLRACE_KERNEL_COMPILE_SPELLING_H

#include <stdbool.h>

bool spelling_is_name(const char *text);
/* A constant of the language. Its meaning is fixed, but the analysis knows it by clang's value. */
bool spelling_is_standard(const char *name);
/* clang, or a known driver, has macros of this kind, with values of its own choosing. */
bool spelling_is_a_compilers(const char *name);
/* Written as macros are. In code, any other name means the same whether or not it is a macro. */
bool spelling_is_macro_like(const char *name);
/* The language leaves the name to the implementation, or a known driver takes it anyway. */
bool spelling_is_reserved(const char *name);
/* No driver defines it by itself: it is not reserved, and is no built-in function's. */
bool spelling_is_the_programs(const char *name);

#endif
