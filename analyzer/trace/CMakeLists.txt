clrace_part(trace
  calls.c catalogue.c chunks.c decode.c describe.c printer.c source.c stream.c trace.c
  USES clrace_base)
# For a record's size the compiler's own memset is a string instruction, which is slow to start.
target_compile_options(clrace_trace PRIVATE -fno-builtin-memset)
