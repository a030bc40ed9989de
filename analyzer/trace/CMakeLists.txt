clrace_part(trace
  calls.c catalogue.c chunks.c decode.c describe.c printer.c source.c stream.c trace.c
  USES clrace_base)
