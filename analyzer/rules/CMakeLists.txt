clrace_part(rules USES clrace_history clrace_finding)
