add_library(clrace_test_scene STATIC scene.c)
target_link_libraries(clrace_test_scene PUBLIC clrace_replay clrace_report clrace_test_writer
                                               PkgConfig::CMOCKA)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources scene.c)
if(NOT CLRACE_LLVM_MAJOR)
  list(REMOVE_ITEM sources repeated_launches.c sampled_launches.c unlike_devices.c unwritten.c
                           variables.c)
endif()
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  clrace_unit_test(rules_${name} ${source} USES clrace_test_scene)
endforeach()
