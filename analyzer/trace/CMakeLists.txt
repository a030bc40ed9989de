clrace_part(trace USES clrace_base clrace_encoder)
# For a record's size the compiler's own memset is a string instruction, which is slow to start.
target_compile_options(clrace_trace PRIVATE -fno-builtin-memset)
