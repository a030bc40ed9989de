clrace_unit_test(region region.c USES clrace_base)

add_library(kernel_fixture STATIC fixture.c generator.c)
target_include_directories(kernel_fixture PUBLIC . ..)
target_link_libraries(kernel_fixture PUBLIC clrace_kernel PkgConfig::CMOCKA Threads::Threads)

clrace_unit_test(kernel_equations equations.c USES kernel_fixture)
clrace_unit_test(kernel_fallback fallback.c USES kernel_fixture)
if(NOT CLRACE_LLVM_MAJOR)
  return()
endif()
foreach(name boxes guesses launches preprocess programs shifts verdicts)
  clrace_unit_test(kernel_${name} ${name}.c USES kernel_fixture)
endforeach()
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
target_compile_definitions(test_kernel_verdicts PRIVATE KERNELS="${kernels}")

find_program(LLVM_SPIRV_${CLRACE_LLVM_MAJOR} llvm-spirv-${CLRACE_LLVM_MAJOR})
if(LLVM_SPIRV_${CLRACE_LLVM_MAJOR})
  add_custom_command(OUTPUT specialized.spv DEPENDS ${kernels}/specialized.cl
    COMMAND ${CLRACE_LLVM_TOOLS}/clang --target=spir64 -O0 -emit-llvm -c ${kernels}/specialized.cl
            -o specialized.bc
    COMMAND ${LLVM_SPIRV_${CLRACE_LLVM_MAJOR}} specialized.bc -o specialized.spv)
  target_sources(test_kernel_programs PRIVATE specialized.spv)
  target_compile_definitions(test_kernel_programs PRIVATE
                             SPIRV="${CMAKE_CURRENT_BINARY_DIR}/specialized.spv")
else()
  message(STATUS "llvm-spirv-${CLRACE_LLVM_MAJOR} is missing, so SPIR-V will not be tested")
endif()
