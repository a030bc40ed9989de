find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The tests compile these themselves, as a reader would. This gives them the strict warnings.
add_library(examples OBJECT harness.c ${PROJECT_SOURCE_DIR}/docs/examples/gain.c)
target_include_directories(examples PRIVATE ../cases)
target_link_libraries(examples PRIVATE OpenCL::OpenCL)

clrace_command_test(examples/links test_links)
clrace_command_test(examples/rule-pages test_rule_pages)
