if(NOT CLRACE_LLVM_MAJOR)
  return()
endif()
add_library(execute_trial STATIC trial.c)
target_include_directories(execute_trial PUBLIC .)
target_link_libraries(execute_trial PUBLIC kernel_fixture)

foreach(name verdicts)
  clrace_unit_test(execute_${name} ${name}.c USES execute_trial)
endforeach()
target_compile_definitions(test_execute_verdicts PRIVATE
                           KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
