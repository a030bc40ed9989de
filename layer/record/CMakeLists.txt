target_sources(clrace_layer PRIVATE clock.c file.c message.c options.c path.c record.c thread.c)
