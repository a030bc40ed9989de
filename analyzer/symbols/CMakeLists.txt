pkg_check_modules(DWARF REQUIRED IMPORTED_TARGET libdw libelf libzstd zlib)
find_library(IBERTY_LIBRARY iberty REQUIRED)

clrace_part(symbols USES clrace_finding PkgConfig::DWARF ${IBERTY_LIBRARY} Threads::Threads)
