find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name orders crews handover tangle)
  clrace_case_program(prove.${name} ${name}.c)
endforeach()
foreach(name outcomes threads command random)
  clrace_command_test(prove/${name} test_${name})
endforeach()
