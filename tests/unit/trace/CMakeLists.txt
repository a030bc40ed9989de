add_library(clrace_test_writer STATIC writer.c)
target_include_directories(clrace_test_writer PUBLIC . ..)
target_link_libraries(clrace_test_writer PUBLIC clrace_encoder clrace_base)

add_library(clrace_test_samples STATIC samples.c sample_data.c)
target_link_libraries(clrace_test_samples PUBLIC clrace_test_writer)

set(formats ${PROJECT_SOURCE_DIR}/tests/formats)
foreach(name format merge damage checksums kill tail capture describe)
  clrace_unit_test(trace_${name} test_${name}.c reading.c USES clrace_trace clrace_test_samples)
  target_compile_definitions(test_trace_${name} PRIVATE FORMATS_FOLDER="${formats}")
endforeach()

# For the sample of a new version. Those of released ones never change.
add_executable(write_sample_trace write_sample.c)
target_link_libraries(write_sample_trace PRIVATE clrace_test_samples)
