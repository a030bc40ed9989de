clrace_part(finding USES clrace_base)
