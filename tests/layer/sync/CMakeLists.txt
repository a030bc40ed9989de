find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(GLIB_TO_OBSERVE REQUIRED IMPORTED_TARGET glib-2.0)
find_program(CLANG_WITH_OPENMP NAMES clang-15 clang REQUIRED)

foreach(name locks threads)
  observed_program(${name} PROGRAM ${name}.c USES OpenCL::OpenCL)
endforeach()
# Clang warns about the code that it generates for a taskloop.
set(loops -Wno-sign-conversion)
observed_program(openmp PROGRAM openmp.c USES OpenCL::OpenCL OpenMP::OpenMP_C FLAGS ${loops})
observed_program(glib PROGRAM glib.c USES OpenCL::OpenCL PkgConfig::GLIB_TO_OBSERVE)
add_library(observed.cxx_steps OBJECT cxx_steps.cpp)
set_target_properties(observed.cxx_steps PROPERTIES POSITION_INDEPENDENT_CODE ON COMPILE_OPTIONS "")
target_include_directories(observed.cxx_steps PRIVATE ${includes})
observed_program(cxx PROGRAM cxx.c USES OpenCL::OpenCL observed.cxx_steps)

observed_program(plugin_host PROGRAM plugin_host.c)
observed_program(gomp_plugin PLUGIN openmp.c USES OpenCL::OpenCL OpenMP::OpenMP_C FLAGS ${loops})
observed_program(glib_plugin PLUGIN glib.c USES OpenCL::OpenCL PkgConfig::GLIB_TO_OBSERVE)
observed_program(cxx_plugin PLUGIN cxx.c USES OpenCL::OpenCL observed.cxx_steps)
list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE include_flags)
add_custom_command(
  OUTPUT ${programs}/libomp_plugin.so
  COMMAND ${CLANG_WITH_OPENMP} -fopenmp -D_GNU_SOURCE -g -shared -fPIC ${include_flags}
          ${CMAKE_CURRENT_SOURCE_DIR}/openmp.c ${OpenCL_LIBRARIES} -o ${programs}/libomp_plugin.so
  DEPENDS openmp.c ../common/scenario.h)
add_custom_target(observed.libomp_plugin ALL DEPENDS ${programs}/libomp_plugin.so)
add_dependencies(observed_programs observed.libomp_plugin)

observed_test(synchronisation)
