target_sources(
  clrace_layer
  PRIVATE arena.c flow.c host.c next.c spin.c sync.c threads.c
          hook/locks.c hook/memory.c hook/threads.c
          loan/backing.c loan/ledger.c loan/lender.c loan/lending.c loan/pending.c loan/ranges.c
          loan/sample.c)
target_link_options(clrace_layer PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET clrace_layer APPEND PROPERTY LINK_DEPENDS
                                                 ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
