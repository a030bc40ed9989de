clrace_part(base alloc.c region.c span_tree.c spare.c)
