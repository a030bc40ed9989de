pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
clrace_part(rules
  access.c access_group.c analysis.c coverage.c deadlock.c findings.c history.c host_loans.c
  kernel_arg_clobber.c kernel_arg_race.c kernel_code.c mapped_access.c mappings.c memory_race.c
  missing_flush.c touch.c use_after_release.c wording.c
  USES clrace_model PkgConfig::XXHASH)
