if(NOT CLRACE_LLVM_MAJOR)
  return()
endif()
add_library(execute_sketch STATIC sketch.c)
target_include_directories(execute_sketch PUBLIC .)
target_link_libraries(execute_sketch PUBLIC kernel_fixture)

foreach(name executor tiers verdicts)
  clrace_unit_test(execute_${name} ${name}.c USES execute_sketch)
endforeach()
target_compile_definitions(test_execute_verdicts PRIVATE
                           KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")

if(LLVM_SPIRV_${CLRACE_LLVM_MAJOR})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels/translated.cl)
  add_custom_command(OUTPUT translated.spv DEPENDS ${source}
    COMMAND ${CLRACE_LLVM_TOOLS}/clang --target=spir64 -O2 -emit-llvm -c ${source} -o translated.bc
    COMMAND ${LLVM_SPIRV_${CLRACE_LLVM_MAJOR}} translated.bc -o translated.spv)
  target_sources(test_execute_executor PRIVATE translated.spv)
  target_compile_definitions(test_execute_executor PRIVATE
                             SPIRV="${CMAKE_CURRENT_BINARY_DIR}/translated.spv")
endif()
