option(CLRACE_LLVM "Analyse kernels, if LLVM 15 to 19 is found" ON)

# Takes the newest LLVM that has clang and llvm-spirv beside it, else clang, else neither.
function(clrace_choose_llvm)
  set(best_score -1)
  foreach(major RANGE 15 19)
    find_program(config_${major} NAMES llvm-config-${major} llvm-config${major} llvm-config
                 HINTS /usr/lib/llvm-${major}/bin /usr/lib64/llvm${major}/bin)
    set(config ${config_${major}})
    unset(config_${major} CACHE)
    if(NOT config)
      continue()
    endif()
    execute_process(COMMAND ${config} --version --bindir --includedir OUTPUT_VARIABLE facts)
    string(REPLACE "\n" ";" facts "${facts}")
    list(POP_FRONT facts version tools headers)
    if(NOT version MATCHES "^${major}\\." OR NOT EXISTS ${headers}/llvm-c/Core.h)
      continue()
    endif()
    set(score 0)
    if(EXISTS ${tools}/clang)
      set(score 1)
      if(EXISTS ${tools}/llvm-spirv OR EXISTS /usr/bin/llvm-spirv-${major})
        set(score 2)
      endif()
    endif()
    if(score GREATER_EQUAL best_score)
      set(best_score ${score})
      set(llvm_config ${config} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

set(CLRACE_LLVM_CONFIG "" CACHE FILEPATH "The llvm-config of the LLVM to use; empty to choose one")
set(llvm_config ${CLRACE_LLVM_CONFIG})
set(llvm_major 0)
if(CLRACE_LLVM AND NOT CMAKE_DISABLE_FIND_PACKAGE_LLVM)
  if(NOT llvm_config)
    clrace_choose_llvm()
  endif()
  if(llvm_config)
    execute_process(COMMAND ${llvm_config} --version --bindir --includedir --libdir --libs
                    OUTPUT_VARIABLE facts)
    string(REPLACE "\n" ";" facts "${facts}")
    list(POP_FRONT facts llvm_version llvm_tools llvm_headers llvm_folder llvm_libraries)
    string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
    message(STATUS "Kernel analysis uses LLVM ${llvm_version}")
  else()
    message(WARNING "No LLVM from 15 to 19 was found, so this clrace will not analyse kernels")
  endif()
endif()
set(CLRACE_LLVM_MAJOR ${llvm_major} CACHE INTERNAL "0 without kernel analysis")
set(CLRACE_LLVM_TOOLS "${llvm_tools}" CACHE INTERNAL "Where LLVM's programs are")

pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.68)
clrace_part(kernel
  footprint.c ir.c kernel.c merge.c summary.c shift.c
  checks/barrier.c checks/barrier_report.c checks/check.c checks/groups.c checks/hazard.c
  checks/race.c checks/race_report.c checks/sample.c checks/spin.c checks/spin_report.c
  front/compile.c front/declarations.c front/macros.c front/options.c front/origins.c
  front/places.c front/recipe.c front/sandbox.c front/spirv.c front/text.c front/tools.c
  front/unit.c
  run/box.c run/evaluate.c run/linear.c run/machine.c run/private.c run/real.c run/slice.c
  run/touch.c run/vague.c run/value.c
  USES clrace_base PkgConfig::GLIB PkgConfig::XXHASH m)
file(RELATIVE_PATH lower_installed ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clrace)
get_filename_component(build_tree ${PROJECT_BINARY_DIR} REALPATH)
set_property(SOURCE front/tools.c PROPERTY COMPILE_DEFINITIONS
  CLRACE_LLVM_MAJOR=${llvm_major} CLRACE_LLVM_TOOLS="${llvm_tools}"
  CLRACE_LOWER_INSTALLED="${lower_installed}" CLRACE_BUILD_TREE="${build_tree}")

if(llvm_major)
  add_executable(clrace-lower
    ../base/alloc.c ir.c lower/arithmetic.c lower/atomics.c lower/calls.c lower/control.c
    lower/emit.c lower/images.c lower/instructions.c lower/lanes.c lower/locks.c lower/main.c
    lower/memory.c lower/order.c lower/targets.c lower/traits.c lower/transfers.c lower/values.c)
  target_include_directories(clrace-lower PRIVATE .. ${PROJECT_SOURCE_DIR}/layer/include)
  target_include_directories(clrace-lower SYSTEM PRIVATE ${llvm_headers})
  separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libraries}")
  target_link_directories(clrace-lower PRIVATE ${llvm_folder})
  target_link_libraries(clrace-lower PRIVATE ${llvm_libraries} PkgConfig::XXHASH)
  # It runs under a limit on memory that a sanitizer's shadow would exceed.
  target_compile_options(clrace-lower PRIVATE -fno-sanitize=all)
  target_link_options(clrace-lower PRIVATE -fno-sanitize=all)
  set_target_properties(clrace-lower PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/clrace)
  add_dependencies(clrace_kernel clrace-lower)
  install(TARGETS clrace-lower RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clrace)
endif()
