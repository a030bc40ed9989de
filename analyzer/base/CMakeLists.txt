clrace_part(base alloc.c region.c)
