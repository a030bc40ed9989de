target_sources(clrace_layer PRIVATE clobber.c finding.c horizon.c kernels.c race.c)
