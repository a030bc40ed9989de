add_library(clrace_test_scene STATIC scene.c)
target_link_libraries(clrace_test_scene PUBLIC clrace_replay clrace_report clrace_test_writer
                                               PkgConfig::CMOCKA)

foreach(name against_closure crowds failed_repeats host_memory_race kernel_objects mapped_access memory_race progress
             portability remarks use_after_release)
  clrace_unit_test(rules_${name} ${name}.c USES clrace_test_scene)
endforeach()
if(CLRACE_LLVM_MAJOR)
  clrace_unit_test(rules_repeated_launches repeated_launches.c USES clrace_test_scene)
  clrace_unit_test(rules_unwritten unwritten.c USES clrace_test_scene)
  clrace_unit_test(rules_variables variables.c USES clrace_test_scene)
endif()
