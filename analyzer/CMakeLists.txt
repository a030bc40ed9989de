# Declares one part of the analyzer as a static library: clrace_part(NAME SOURCES... USES LIBS...).
function(clrace_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "USES")
  add_library(clrace_${name} STATIC ${part_UNPARSED_ARGUMENTS})
  target_include_directories(clrace_${name} PUBLIC ${PROJECT_SOURCE_DIR}/analyzer
                                                   ${PROJECT_SOURCE_DIR}/layer/include)
  target_link_libraries(clrace_${name} PUBLIC ${part_USES})
endfunction()

foreach(part base trace model kernel report rules cli packaging)
  add_subdirectory(${part})
endforeach()
