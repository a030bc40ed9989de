target_sources(clrace_layer PRIVATE arena.c spin.c word_cache.c)
