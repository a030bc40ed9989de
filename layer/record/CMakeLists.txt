target_sources(clrace_layer PRIVATE clock.c message.c options.c)
