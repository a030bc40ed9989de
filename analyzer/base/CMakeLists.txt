clrace_part(base USES PkgConfig::GLIB)
if(CLRACE_TESTS)
  target_compile_definitions(clrace_base PUBLIC CLRACE_INVARIANTS)
endif()
