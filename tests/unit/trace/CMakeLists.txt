add_library(clrace_test_writer STATIC writer.c)
target_include_directories(clrace_test_writer PUBLIC . ..)
target_link_libraries(clrace_test_writer PUBLIC clrace_encoder clrace_base)

add_library(clrace_test_samples STATIC samples.c)
target_link_libraries(clrace_test_samples PUBLIC clrace_test_writer)

foreach(name format merge damage describe)
  clrace_unit_test(trace_${name} test_${name}.c reading.c USES clrace_trace clrace_test_samples)
endforeach()
target_compile_definitions(test_trace_format
                           PRIVATE FORMATS_FOLDER="${PROJECT_SOURCE_DIR}/tests/formats")

# Writes the sample for tests/formats when the format gets a new version.
add_executable(write_sample_trace write_sample.c)
target_link_libraries(write_sample_trace PRIVATE clrace_test_samples)
