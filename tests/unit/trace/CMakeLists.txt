add_library(clrace_test_writer STATIC writer.c)
target_include_directories(clrace_test_writer PUBLIC . ..)
target_link_libraries(clrace_test_writer PUBLIC clrace_encoder clrace_base)
