clrace_unit_test(region region.c USES clrace_base)
