# Declares one part of the analyzer as a static library: clrace_part(NAME SOURCES... USES LIBS...).
function(clrace_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "USES")
  add_library(clrace_${name} STATIC ${part_UNPARSED_ARGUMENTS})
  target_include_directories(clrace_${name} PUBLIC ${PROJECT_SOURCE_DIR}/analyzer
                                                   ${PROJECT_SOURCE_DIR}/layer/include)
  target_link_libraries(clrace_${name} PUBLIC ${part_USES})
endfunction()

# The replay is many small functions in many files, so the command is optimised as a whole. The
# objects keep their plain code too, which the tests link quickly.
function(clrace_optimise_together command)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    foreach(part base trace model kernel rules)
      target_compile_options(clrace_${part} PRIVATE -O3 -flto -ffat-lto-objects)
    endforeach()
    target_link_options(${command} PRIVATE -flto=auto)
  endif()
endfunction()

foreach(part base trace model kernel report rules cli packaging)
  add_subdirectory(${part})
endforeach()
