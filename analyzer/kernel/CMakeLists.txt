clrace_part(kernel kernel.c USES clrace_base)
