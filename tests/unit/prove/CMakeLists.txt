clrace_unit_test(prove_delays delays.c USES clrace_cli)
