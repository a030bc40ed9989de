target_sources(clrace_layer PRIVATE cfi.c modules.c python.c stack.c trails.c unwind.c)
