clrace_part(base alloc.c)
