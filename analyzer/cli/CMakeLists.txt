# The layer is found relative to the executable, in the build tree and once installed.
get_target_property(layer_folder clrace_layer LIBRARY_OUTPUT_DIRECTORY)
file(RELATIVE_PATH when_built ${PROJECT_BINARY_DIR}/bin ${layer_folder})
file(RELATIVE_PATH when_installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

clrace_part(cli EXCEPT "^main.c$" USES clrace_report clrace_replay)
target_compile_definitions(clrace_cli PRIVATE CLRACE_LAYER_WHEN_BUILT="${when_built}"
                                              CLRACE_LAYER_WHEN_INSTALLED="${when_installed}")

add_executable(clrace main.c)
target_link_libraries(clrace PRIVATE clrace_cli)
set_target_properties(clrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
clrace_optimise_together(clrace)
add_dependencies(clrace clrace_layer)
install(TARGETS clrace RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
