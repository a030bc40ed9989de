clrace_part(model USES clrace_kernel clrace_trace PkgConfig::XXHASH)
