clrace_part(replay USES clrace_rules)
