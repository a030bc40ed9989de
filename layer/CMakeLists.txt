# libclrace.so.
find_path(OPENCL_INCLUDE_DIR CL/cl_layer.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "/layer/format/")
add_library(clrace_layer SHARED ${sources})
set_target_properties(
  clrace_layer
  PROPERTIES OUTPUT_NAME clrace
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
             C_VISIBILITY_PRESET hidden)
target_include_directories(clrace_layer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} include)
target_include_directories(clrace_layer SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
# Exceptions and cancellation pass through the wrappers, and must run their cleanups. The general
# model of thread-local storage may call malloc, which the hooks inside allocators cannot afford.
target_compile_options(clrace_layer PRIVATE -fexceptions -ftls-model=initial-exec)
# For a record's size the compiler's own memset is a string instruction, which is slow to start.
set_source_files_properties(calls/call.c PROPERTIES COMPILE_OPTIONS -fno-builtin-memset)
# Its loops must not become memmove: a program's ThreadSanitizer sees that, but not the layer's lock.
set_source_files_properties(sync/news.c PROPERTIES COMPILE_OPTIONS -fno-builtin)
# Lazy binding would run the dynamic linker on small stacks, and calls arrive after any dlclose.
target_link_options(clrace_layer PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-z,noexecstack)
# Keeps the small variables that each call reads together, and not between the large tables.
target_compile_options(clrace_layer PRIVATE -fdata-sections)
target_link_options(clrace_layer PRIVATE -fdata-sections LINKER:--sort-section=alignment)
target_link_libraries(clrace_layer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS clrace_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

target_link_options(clrace_layer PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sync/exports.map)
set_property(TARGET clrace_layer APPEND PROPERTY LINK_DEPENDS
                                                 ${CMAKE_CURRENT_SOURCE_DIR}/sync/exports.map)
install(FILES include/clrace/annotate.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clrace)

add_subdirectory(format)

# The files on the path of a set or a launch are optimised together. The rest cannot be: the hooks
# give their symbols versions in assembly. A vector load of fields that were just stored would stall.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set_property(SOURCE calls/call.c calls/enqueue.c calls/habitual_set.c calls/launch.c
                      calls/observers.c calls/repeats.c
                      calls/set_arg.c calls/set_habits.c calls/submit.c live/clobber.c live/race.c
                      live/tenure.c loan/lending.c
                      objects/handles.c objects/horizon.c objects/kernels.c objects/order.c
                      record/record.c record/stopwatch.c stack/stack.c stack/trails.c stack/unwind.c
                      sync/thread_clock.c
               APPEND PROPERTY COMPILE_OPTIONS -flto -fno-tree-vectorize)
  target_compile_options(clrace_encoder PRIVATE -flto -ffat-lto-objects)
  target_link_options(clrace_layer PRIVATE -flto=auto)
endif()
