find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name package fresh_copy help)
  add_test(NAME install/${name} COMMAND Python3::Interpreter
                                        ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(
    install/${name}
    PROPERTIES ENVIRONMENT "CLRACE_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};\
XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endforeach()
# It holds a whole build, so it should start first.
set_tests_properties(install/fresh_copy PROPERTIES COST 100)
