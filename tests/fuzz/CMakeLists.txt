# The same target on seeded random inputs, with any compiler.
clrace_unit_test(fuzz_target test_target.c target.c generate.c reseal.c
                 USES clrace_replay clrace_trace clrace_test_writer)
clrace_unit_test(fuzz_suppressions test_suppressions.c suppressions.c USES clrace_report)
clrace_unit_test(fuzz_schedule test_schedule.c schedule.c USES clrace_cli)
clrace_unit_test(fuzz_sources test_sources.c sources.c USES clrace_kernel clrace_symbols)
target_compile_definitions(test_fuzz_sources PRIVATE SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/sources")
target_compile_definitions(test_fuzz_target PRIVATE FORMATS_FOLDER="${PROJECT_SOURCE_DIR}/tests/formats")

# The script beside this file builds and runs it.
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_trace target.c generate.c reseal.c)
  target_link_libraries(fuzz_trace PRIVATE clrace_replay clrace_trace clrace_test_writer)
  target_link_options(fuzz_trace PRIVATE -fsanitize=fuzzer)
  add_executable(fuzz_suppressions suppressions.c)
  target_link_libraries(fuzz_suppressions PRIVATE clrace_report)
  target_link_options(fuzz_suppressions PRIVATE -fsanitize=fuzzer)
  add_executable(fuzz_schedule schedule.c)
  target_link_libraries(fuzz_schedule PRIVATE clrace_cli)
  target_link_options(fuzz_schedule PRIVATE -fsanitize=fuzzer)
  add_executable(fuzz_sources sources.c)
  target_link_libraries(fuzz_sources PRIVATE clrace_kernel clrace_symbols)
  target_link_options(fuzz_sources PRIVATE -fsanitize=fuzzer)
endif()
