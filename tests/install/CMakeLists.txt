find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name package fresh_copy help)
  clrace_command_test(install/${name} test_${name})
endforeach()
# It holds a whole build, so it should start first.
set_tests_properties(install/fresh_copy PROPERTIES COST 100)
