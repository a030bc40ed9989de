pkg_check_modules(REPORT_LIBS REQUIRED IMPORTED_TARGET libdw libelf jansson>=2.13 glib-2.0>=2.68)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md
     ${CMAKE_CURRENT_SOURCE_DIR}/page/*)
list(JOIN embedded "|" embedded_list)
add_custom_command(
  OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_files.c -DFILES=${embedded_list}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded}
  VERBATIM)

clrace_part(report
  baseline.c debug_info.c embedded.c excerpt.c files.c fingerprint.c html.c json.c kernel_sources.c
  manual.c merge.c neighbourhood.c pool.c report.c revisit.c rule.c sarif.c search.c stack.c
  summary.c suppressing.c suppressions.c symbols.c terminal.c text.c timeline.c words.c
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c
  USES clrace_base clrace_trace clrace_model PkgConfig::REPORT_LIBS ${IBERTY_LIBRARY}
       Threads::Threads)
