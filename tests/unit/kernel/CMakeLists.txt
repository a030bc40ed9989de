clrace_unit_test(region region.c USES clrace_base)

add_library(kernel_fixture STATIC fixture.c)
target_include_directories(kernel_fixture PUBLIC . ..)
target_link_libraries(kernel_fixture PUBLIC clrace_kernel PkgConfig::CMOCKA)

if(CLRACE_LLVM_MAJOR)
  clrace_unit_test(kernel_verdicts verdicts.c USES kernel_fixture)
  target_compile_definitions(test_kernel_verdicts PRIVATE
                             KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
endif()
