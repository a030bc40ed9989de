observed_program(captured PROGRAM captured.c USES OpenCL::OpenCL)
add_executable(print_captures print_captures.c)
target_link_libraries(print_captures PRIVATE clrace_trace)
add_dependencies(observed_programs print_captures)

observed_test(capture)
