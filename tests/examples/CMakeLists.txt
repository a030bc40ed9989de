find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The tests compile these themselves, as a reader would. This gives them the strict warnings.
add_library(examples OBJECT harness.c ${PROJECT_SOURCE_DIR}/docs/examples/gain.c)
target_include_directories(examples PRIVATE ../cases)
target_link_libraries(examples PRIVATE OpenCL::OpenCL)

add_test(NAME examples/links COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_links.py)
add_test(NAME examples/rule-pages COMMAND Python3::Interpreter
                                          ${CMAKE_CURRENT_SOURCE_DIR}/test_rule_pages.py)
set_tests_properties(
  examples/rule-pages
  PROPERTIES ENVIRONMENT "CLRACE_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};\
XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
