# The real programs with small packages; ./dev programs runs them all.
find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(CLFFT REQUIRED IMPORTED_TARGET clFFT)

foreach(name clpeak pyopencl-demo clfft)
  add_test(NAME programs/${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py
           ${PROJECT_BINARY_DIR}/bin/clrace ${name})
  set_tests_properties(programs/${name} PROPERTIES LABELS programs
                       ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
endforeach()

# Real libraries misused, labelled and judged as the cases are.
clrace_case_program(clfft-shared-plan clfft-shared-plan.c)
target_link_libraries(clfft-shared-plan PRIVATE PkgConfig::CLFFT)
clrace_case_test(programs/clfft-shared-plan clfft-shared-plan.c)
configure_file(pyopencl-shared-kernel.py pyopencl-shared-kernel COPYONLY)
clrace_case_test(programs/pyopencl-shared-kernel pyopencl-shared-kernel.py)
set_tests_properties(programs/clfft-shared-plan programs/pyopencl-shared-kernel
                     PROPERTIES LABELS programs)
