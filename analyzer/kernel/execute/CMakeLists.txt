file(GLOB runtime CONFIGURE_DEPENDS state/*.c memory/*.c builtins/*.c passes/*.c)
file(GLOB server CONFIGURE_DEPENDS protocol/*.c translate/*.c calls/*.c native/*.c server/*.c)
clrace_helper_program(clrace-execute ../../base/arena.c ../../base/invariant.c ../../base/words.c ${runtime} ${server})
target_link_libraries(clrace-execute PRIVATE PkgConfig::GLIB Threads::Threads m)
if(CLRACE_TESTS)
  target_compile_definitions(clrace-execute PRIVATE CLRACE_INVARIANTS)
endif()
# Kernels spend their time here, so even a build for debugging optimises it.
set_property(SOURCE ${runtime} PROPERTY COMPILE_OPTIONS -O2 -ffp-contract=off)
