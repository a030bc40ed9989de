# Makes the C files in and below the current folder a static library:
# clrace_part(NAME [GENERATED FILES...] [EXCEPT REGEX] [USES LIBRARIES...]).
function(clrace_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "EXCEPT" "GENERATED;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  if(part_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${part_EXCEPT})
  endif()
  add_library(clrace_${name} STATIC ${sources} ${part_GENERATED})
  target_include_directories(clrace_${name} PUBLIC ${PROJECT_SOURCE_DIR}/analyzer
                                                   ${PROJECT_SOURCE_DIR}/layer/include)
  target_link_libraries(clrace_${name} PUBLIC ${part_USES})
endfunction()

# The replay is many small functions in many files, so the command is optimised as a whole. The
# objects keep their plain code too, which the tests link quickly.
function(clrace_optimise_together command)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    foreach(part base trace model kernel history rules replay)
      target_compile_options(clrace_${part} PRIVATE -O3 -flto -ffat-lto-objects)
    endforeach()
    target_link_options(${command} PRIVATE -flto=auto)
  endif()
endfunction()

pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.68)

foreach(part base finding trace symbols kernel model history rules replay report cli packaging)
  add_subdirectory(${part})
endforeach()
