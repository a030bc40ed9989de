add_library(clrace_report_fixture STATIC fixture.c)
target_include_directories(clrace_report_fixture PUBLIC ..)
target_link_libraries(clrace_report_fixture PUBLIC clrace_report PkgConfig::CMOCKA)

foreach(name words excerpt gist advice merge suppressions baseline formats terminal drawing
        debug_pool)
  clrace_unit_test(report_${name} ${name}.c USES clrace_report_fixture clrace_cli clrace_test_writer)
endforeach()
target_compile_definitions(test_report_suppressions
                           PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/tests/formats")
