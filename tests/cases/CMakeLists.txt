find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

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
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 LABELS cases
                       ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;${ARGN}")
endfunction()

add_custom_target(cases)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.c)
foreach(source ${sources})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "." target case.${name})
  clrace_case_program(${target} ${source})
  add_dependencies(cases ${target})
  clrace_case_test(cases/${name} ${source})
endforeach()
