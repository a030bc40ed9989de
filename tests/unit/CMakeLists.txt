pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Declares a cmocka program that needs no driver: clrace_unit_test(NAME SOURCES... USES LIBS...).
function(clrace_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "USES")
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
  target_link_libraries(test_${name} PRIVATE PkgConfig::CMOCKA ${test_USES})
  add_test(NAME unit/${name} COMMAND test_${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS unit)
endfunction()

foreach(part layer trace model kernel execute report rules prove)
  add_subdirectory(${part})
endforeach()
add_subdirectory(../fuzz fuzz)
