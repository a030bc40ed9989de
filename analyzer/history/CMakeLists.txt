clrace_part(history USES clrace_model)
