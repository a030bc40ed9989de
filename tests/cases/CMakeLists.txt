find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(CASES_GLIB REQUIRED IMPORTED_TARGET glib-2.0)

# Builds a labelled program beside its source's place in the build tree, where check.py looks.
function(clrace_case_program target source)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests/cases
                             ${PROJECT_SOURCE_DIR}/layer/include)
  # The faults are the point, so no sanitizer may stop them, and the labels need line numbers.
  target_compile_options(${target} PRIVATE -g -O1 -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE OpenCL::OpenCL Threads::Threads)
endfunction()

function(clrace_case_test test source)
  add_test(NAME ${test} COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/cases/check.py
           ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  set_tests_properties(${test} PROPERTIES LABELS cases
                       ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;${ARGN}")
endfunction()

set(stand_in OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/tests/driver/vendors/)
add_custom_target(cases DEPENDS stand_in_driver)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.c)
foreach(source ${sources})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "." target case.${name})
  clrace_case_program(${target} ${source})
  add_dependencies(cases ${target})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} labels REGEX "^ \\* (uses|stand-in): ")
  if(labels MATCHES "uses: openmp")
    target_link_libraries(${target} PRIVATE OpenMP::OpenMP_C)
  elseif(labels MATCHES "uses: glib")
    target_link_libraries(${target} PRIVATE PkgConfig::CASES_GLIB)
  endif()
  if(NOT labels MATCHES "stand-in: only")
    clrace_case_test(cases/${name} ${source})
    set_tests_properties(cases/${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  # The stand-in driver has all that these need, so a skip there is a failure.
  if(name MATCHES "^command-buffers/")
    foreach(revision 0.9.0 0.9.6 1.0.0)
      clrace_case_test(cases/${name}@stand-in-${revision} ${source} ${stand_in}
                       STAND_IN_COMMAND_BUFFER=${revision})
    endforeach()
  elseif(labels MATCHES "stand-in: ")
    clrace_case_test(cases/${name}@stand-in ${source} ${stand_in})
  endif()
endforeach()
