find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Runs one unittest file of the current folder against the built clrace.
function(clrace_command_test name module)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(variables CLRACE_BUILD=${PROJECT_BINARY_DIR} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli CC=${CMAKE_C_COMPILER})
  set_tests_properties(${name} PROPERTIES LABELS cli ENVIRONMENT "${variables}")
endfunction()

clrace_case_program(cli.race race.c)
clrace_case_program(cli.service service.c)
clrace_case_program(cli.mishaps mishaps.c)
# The tests compile these themselves. This gives them the strict warnings.
add_library(cli_sources OBJECT generated_caller.c joined.c)
target_include_directories(cli_sources PRIVATE ../cases)
target_link_libraries(cli_sources PRIVATE OpenCL::OpenCL)
add_executable(starter starter.c)
add_executable(starter_static starter.c)
add_library(early_variable MODULE early_variable.c)
foreach(target starter starter_static early_variable)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endforeach()
target_link_options(starter_static PRIVATE -static)
foreach(name usage escapes output run early signals symbols kernel_lines findings ci timeline)
  clrace_command_test(cli/${name} test_${name})
endforeach()
