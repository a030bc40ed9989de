target_sources(clrace_layer PRIVATE dlsym.c entrance.c extensions.c icd_layer.c loader.c start.c
                                    stubs.S)
