observed_program(stacks PROGRAM stacks.c USES OpenCL::OpenCL FLAGS -O2 -fno-optimize-sibling-calls)
observed_program(paths PROGRAM paths.c USES OpenCL::OpenCL FLAGS -O2 -fno-optimize-sibling-calls)
add_executable(print_stacks print_stacks.c)
target_link_libraries(print_stacks PRIVATE clrace_trace)
add_dependencies(observed_programs print_stacks)
observed_program(first_plugin PLUGIN plugin.c FLAGS -O2 -DNAME=in_first -DFRAME=256)
observed_program(second_plugin PLUGIN plugin.c FLAGS -O2 -DNAME=in_second -DFRAME=512)

observed_test(stacks)
