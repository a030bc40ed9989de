target_sources(
  clrace_layer
  PRIVATE flow.c host.c next.c runtime.c symbols.c sync.c threads.c
          hook/annotations.c hook/cxx.c hook/glib.c hook/libgomp.c hook/libomp.c hook/locks.c
          hook/memory.c hook/openmp.c hook/tasks.c hook/threads.c
          loan/backing.c loan/ledger.c loan/lender.c loan/lending.c loan/pending.c loan/ranges.c
          loan/sample.c)
target_link_options(clrace_layer PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET clrace_layer APPEND PROPERTY LINK_DEPENDS
                                                 ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(FILES ../include/clrace/annotate.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clrace)
