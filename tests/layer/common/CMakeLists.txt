# What the folders live, loan, stack and sync share.
enable_language(CXX)
find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(JEMALLOC libjemalloc.so.2
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 REQUIRED)

set(includes ${PROJECT_SOURCE_DIR}/tests/cases ${PROJECT_SOURCE_DIR}/layer/include
             ${CMAKE_CURRENT_SOURCE_DIR})
set(programs ${PROJECT_BINARY_DIR}/tests/layer/programs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${programs})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${programs})
file(MAKE_DIRECTORY ${programs})
add_custom_target(observed_programs)

# The faults are the point, so no sanitizer may stop them, and each call keeps its own site.
function(observed_program name kind)
  cmake_parse_arguments(PARSE_ARGV 2 program "" "" "USES;FLAGS")
  if(kind STREQUAL PLUGIN)
    add_library(observed.${name} MODULE ${program_UNPARSED_ARGUMENTS})
  else()
    add_executable(observed.${name} ${program_UNPARSED_ARGUMENTS})
  endif()
  set_target_properties(observed.${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  target_include_directories(observed.${name} PRIVATE ${includes})
  target_compile_options(observed.${name} PRIVATE -g -O0 -fno-sanitize=all ${program_FLAGS})
  target_link_options(observed.${name} PRIVATE -fno-sanitize=all ${program_FLAGS})
  target_link_libraries(observed.${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${program_USES})
  add_dependencies(observed_programs observed.${name})
endfunction()

# Runs test_NAME.py of the current folder.
function(observed_test name)
  add_test(NAME layer/${name} COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set(variables CLRACE_BUILD=${PROJECT_BINARY_DIR} CLRACE_COMMAND=$<TARGET_FILE:clrace>
      CLRACE_LIBRARY=$<TARGET_FILE:clrace_layer> JEMALLOC=${JEMALLOC}
      XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set_tests_properties(layer/${name} PROPERTIES LABELS layer ENVIRONMENT "${variables}")
endfunction()

observed_program(sandbox PROGRAM sandbox.c)
observed_program(stress PROGRAM stress.c USES OpenCL::OpenCL)
observed_program(stress_asan PROGRAM stress.c USES OpenCL::OpenCL FLAGS -fsanitize=address)
observed_program(stress_tsan PROGRAM stress.c USES OpenCL::OpenCL FLAGS -fsanitize=thread)

# The layer once more, with its own accesses checked.
file(GLOB encoder_sources ${PROJECT_SOURCE_DIR}/layer/format/*.c)
get_target_property(layer_sources clrace_layer SOURCES)
observed_program(libclrace_tsan PLUGIN ${layer_sources} ${encoder_sources}
             FLAGS -fsanitize=thread)
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS)
  set_property(TARGET observed.libclrace_tsan APPEND PROPERTY ${property}
               $<TARGET_PROPERTY:clrace_layer,${property}>)
endforeach()
# These run while the sanitizer is still setting itself up, or in the handlers of faults and traps.
list(FILTER layer_sources INCLUDE REGEX
     "/(entry/dlsym|entry/loader|loan/free_hooks|loan/guard/.*|base/next)\\.c$")
set_source_files_properties(${layer_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
set_target_properties(observed.libclrace_tsan PROPERTIES C_VISIBILITY_PRESET hidden
                                                     EXPORT_COMPILE_COMMANDS OFF)

observed_test(sanitizers)

foreach(part capture live loan stack sync)
  add_subdirectory(../${part} ${part})
endforeach()
