if(NOT CLRACE_LLVM_MAJOR)
  return()
endif()
find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(kernel_survey survey.c)
target_link_libraries(kernel_survey PRIVATE clrace_replay -Wl,--wrap=kernel_check)

add_executable(kernel_on_device on_device.c)
target_link_libraries(kernel_on_device PRIVATE kernel_fixture OpenCL::OpenCL)
add_test(NAME kernel/on-device COMMAND kernel_on_device)

clrace_case_program(kernel.caching caching.c)
clrace_command_test(kernel/commands test_commands)

clrace_case_program(kernel.each_kernel each_kernel.c)
clrace_command_test(kernel/macros test_macros)

add_subdirectory(execute)
