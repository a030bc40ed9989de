enable_language(CXX)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(HOST_GLIB REQUIRED IMPORTED_TARGET glib-2.0)
find_program(CLANG_WITH_OPENMP NAMES clang-15 clang REQUIRED)
find_file(JEMALLOC libjemalloc.so.2
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 REQUIRED)

set(includes ${PROJECT_SOURCE_DIR}/tests/cases ${PROJECT_SOURCE_DIR}/layer/include)
add_custom_target(host_programs)

# The faults are the point, so no sanitizer may stop them, and each call keeps its own site.
function(host_program name kind)
  cmake_parse_arguments(PARSE_ARGV 2 program "" "" "USES;FLAGS")
  if(kind STREQUAL PLUGIN)
    add_library(host.${name} MODULE ${program_UNPARSED_ARGUMENTS})
  else()
    add_executable(host.${name} ${program_UNPARSED_ARGUMENTS})
  endif()
  set_target_properties(host.${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  target_include_directories(host.${name} PRIVATE ${includes})
  target_compile_options(host.${name} PRIVATE -g -O0 -fno-sanitize=all ${program_FLAGS})
  target_link_options(host.${name} PRIVATE -fno-sanitize=all ${program_FLAGS})
  target_link_libraries(host.${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${program_USES})
  add_dependencies(host_programs host.${name})
endfunction()

foreach(name clobbers loans locks odd_name opencl_order overlap stress threads turns)
  host_program(${name} PROGRAM ${name}.c USES OpenCL::OpenCL)
endforeach()
# Clang warns about the code that it generates for a taskloop.
set(loops -Wno-sign-conversion)
host_program(openmp PROGRAM openmp.c USES OpenCL::OpenCL OpenMP::OpenMP_C FLAGS ${loops})
host_program(glib PROGRAM glib.c USES OpenCL::OpenCL PkgConfig::HOST_GLIB)
add_library(host.cxx_steps OBJECT cxx_steps.cpp)
set_target_properties(host.cxx_steps PROPERTIES POSITION_INDEPENDENT_CODE ON COMPILE_OPTIONS "")
target_include_directories(host.cxx_steps PRIVATE ${includes})
host_program(cxx PROGRAM cxx.c USES OpenCL::OpenCL host.cxx_steps)

host_program(sandbox PROGRAM sandbox.c)
host_program(plugin_host PROGRAM plugin_host.c)
host_program(gomp_plugin PLUGIN openmp.c USES OpenCL::OpenCL OpenMP::OpenMP_C FLAGS ${loops})
host_program(glib_plugin PLUGIN glib.c USES OpenCL::OpenCL PkgConfig::HOST_GLIB)
host_program(cxx_plugin PLUGIN cxx.c USES OpenCL::OpenCL host.cxx_steps)
list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE include_flags)
add_custom_command(
  OUTPUT libomp_plugin.so
  COMMAND ${CLANG_WITH_OPENMP} -fopenmp -D_GNU_SOURCE -g -shared -fPIC ${include_flags}
          ${CMAKE_CURRENT_SOURCE_DIR}/openmp.c ${OpenCL_LIBRARIES} -o libomp_plugin.so
  DEPENDS openmp.c scenario.h)
add_custom_target(host.libomp_plugin ALL DEPENDS libomp_plugin.so)
add_dependencies(host_programs host.libomp_plugin)

host_program(stacks PROGRAM stacks.c USES OpenCL::OpenCL FLAGS -O2 -fno-optimize-sibling-calls)
host_program(paths PROGRAM paths.c USES OpenCL::OpenCL FLAGS -O2 -fno-optimize-sibling-calls)
add_executable(print_stacks print_stacks.c)
target_link_libraries(print_stacks PRIVATE clrace_trace)
add_dependencies(host_programs print_stacks)
host_program(first_plugin PLUGIN plugin.c FLAGS -O2 -DNAME=in_first -DFRAME=256)
host_program(second_plugin PLUGIN plugin.c FLAGS -O2 -DNAME=in_second -DFRAME=512)

host_program(stress_asan PROGRAM stress.c USES OpenCL::OpenCL FLAGS -fsanitize=address)
host_program(stress_tsan PROGRAM stress.c USES OpenCL::OpenCL FLAGS -fsanitize=thread)

# The layer once more, with its own accesses checked.
get_target_property(encoder_folder clrace_encoder SOURCE_DIR)
get_target_property(layer_sources clrace_layer SOURCES)
host_program(libclrace_tsan PLUGIN ${layer_sources} ${encoder_folder}/encode.c
             FLAGS -fsanitize=thread)
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS)
  set_property(TARGET host.libclrace_tsan APPEND PROPERTY ${property}
               $<TARGET_PROPERTY:clrace_layer,${property}>)
endforeach()
# These run while the sanitizer is still setting itself up.
list(FILTER layer_sources INCLUDE REGEX "/(entry/dlsym|entry/loader|loan/free_hooks|base/next)\\.c$")
set_source_files_properties(${layer_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
set_target_properties(host.libclrace_tsan PROPERTIES C_VISIBILITY_PRESET hidden
                                                     EXPORT_COMPILE_COMMANDS OFF)

foreach(name live loans sanitizers stacks synchronisation)
  add_test(NAME host/${name} COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set(variables CLRACE_BUILD=${PROJECT_BINARY_DIR} CLRACE_COMMAND=$<TARGET_FILE:clrace>
      CLRACE_LIBRARY=$<TARGET_FILE:clrace_layer> JEMALLOC=${JEMALLOC}
      XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
  set_tests_properties(host/${name} PROPERTIES LABELS host ENVIRONMENT "${variables}")
endforeach()
