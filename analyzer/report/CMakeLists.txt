pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)

file(GLOB embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md
     ${CMAKE_CURRENT_SOURCE_DIR}/html/page/*)
list(JOIN embedded "|" embedded_list)
add_custom_command(
  OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_files.c -DFILES=${embedded_list}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded}
  VERBATIM)

clrace_part(report GENERATED ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c
            USES clrace_symbols clrace_model PkgConfig::JANSSON)
