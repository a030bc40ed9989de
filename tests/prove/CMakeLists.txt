find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

clrace_case_program(prove.orders orders.c)
clrace_case_program(prove.handover handover.c)
foreach(name outcomes command random)
  clrace_command_test(prove/${name} test_${name})
endforeach()
