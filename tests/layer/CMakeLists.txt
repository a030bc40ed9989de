enable_language(CXX)
find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(CLRACE_NVIDIA_LOADER "" CACHE PATH "A folder with NVIDIA's libOpenCL.so.1, to test that too")

add_subdirectory(common)

# These programs end badly on purpose, so they get no sanitizer but the one that they ask for.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

add_library(layer_workload MODULE workload.c)
add_library(layer_workload_by_dlsym MODULE workload.c)
target_compile_definitions(layer_workload_by_dlsym PRIVATE BY_DLSYM)
add_library(layer_frozen_clock MODULE frozen_clock.c)
add_library(layer_other MODULE other_layer.c)
add_executable(layer_opener opener.c)
add_library(layer_early_and_late SHARED early_and_late.c)
add_executable(layer_faults faults.c endings.c hazards.c processes.c threads.c)
add_executable(layer_own_variable own_variable.c)
target_link_options(layer_own_variable PRIVATE -fsanitize=leak)
add_executable(layer_exceptions exceptions.cpp)
set_property(TARGET layer_exceptions PROPERTY COMPILE_OPTIONS -Wall -Wextra -fno-sanitize=all)
set(linked layer_workload layer_early_and_late layer_faults layer_exceptions)

foreach(sanitizer none address thread)
  add_executable(layer_linked_${sanitizer} linked.c workload.c)
  list(APPEND linked layer_linked_${sanitizer})
  if(NOT sanitizer STREQUAL none)
    target_compile_options(layer_linked_${sanitizer} PRIVATE -fsanitize=${sanitizer})
    target_link_options(layer_linked_${sanitizer} PRIVATE -fsanitize=${sanitizer})
  endif()
endforeach()
foreach(target ${linked})
  target_link_libraries(${target} PRIVATE OpenCL::OpenCL)
endforeach()
add_custom_target(layer_tests DEPENDS ${linked} layer_workload_by_dlsym layer_opener
                                      layer_frozen_clock layer_other layer_own_variable)

foreach(name calls entrances extensions faults invalid options)
  add_test(NAME layer/${name} COMMAND Python3::Interpreter -B
                                      ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set(environment TEST_BUILD=${PROJECT_BINARY_DIR} TEST_LAYER=$<TARGET_FILE:clrace_layer>
                  TEST_OPENCL_HEADERS=${OPENCL_INCLUDE_DIR}/CL
                  TEST_NVIDIA_LOADER=${CLRACE_NVIDIA_LOADER}
                  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
  set_tests_properties(layer/${name} PROPERTIES LABELS layer ENVIRONMENT "${environment}")
endforeach()
