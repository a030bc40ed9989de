find_package(OpenCL REQUIRED)

add_executable(tracegen tracegen.c script.c)
target_link_libraries(tracegen PRIVATE clrace_test_writer)

# bench.py compiles its own, so as to need no build tree. This one gets the strict warnings.
add_library(callbench OBJECT callbench.c)
target_link_libraries(callbench PRIVATE OpenCL::OpenCL)
