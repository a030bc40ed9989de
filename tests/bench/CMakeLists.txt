find_package(OpenCL REQUIRED)

add_executable(tracegen tracegen.c script.c)
target_link_libraries(tracegen PRIVATE clrace_test_writer)

foreach(load growth kernels pipeline programs solver)
  add_executable(${load} ${load}.c)
  target_include_directories(${load} PRIVATE ${PROJECT_SOURCE_DIR}/tests/cases)
  target_link_libraries(${load} PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# bench.py compiles its own, so as to need no build tree. This one gets the strict warnings.
add_library(callbench OBJECT callbench.c)
target_link_libraries(callbench PRIVATE OpenCL::OpenCL)

# Keeps the benchmarks runnable and checks the verdict on each generated shape. No time is judged.
if(CLRACE_LLVM_MAJOR)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME bench/runs COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/bench.py
           --build ${PROJECT_BINARY_DIR} --scale 0.005 --repeats 1 set-arg trace-size analysis
           grow-locked-threads grow-racing-queues compiling execute-gather)
endif()
