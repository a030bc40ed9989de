find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

clrace_case_program(browser.filter filter.c)
clrace_case_program(browser.kernels kernels.c)
clrace_command_test(browser/page test_page)
