target_sources(clrace_layer PRIVATE biased.c finding.c horizon.c kernels.c live.c)
