target_sources(clrace_layer PRIVATE finding.c horizon.c kernels.c live.c)
